% load: program.lp clause_coverage.lp
% A partial program may miss positives, but no gain pays for a derived negative.
rule((loose; tight), 2). positive((a; b), 9). negative(c, 1).
derives(loose, (a; b; c)). derives(tight, a).
noise. partial.
% model: picked(tight)
