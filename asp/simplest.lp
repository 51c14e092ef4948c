% A member with the fewest conditions. Load with hypothesis.lp.
% The priorities are high so that no optimisation in a user's extension comes first.

#minimize { 1@1000001, Slot : filled(Slot) }.

% The empty hypothesis has no conditions either, but the one that covers everything is preferred.
#minimize { 1@1000000 : empty }.
