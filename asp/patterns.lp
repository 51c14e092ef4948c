% One hypothesis for each set of examples that some hypothesis covers.
% Load with coverage.lp, and run with --project.

#project excluded/1.
