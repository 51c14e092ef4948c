% load: votes.lp
% A member votes for the instances that it does not exclude.
instance(0, a). instance(1, b). excluded(a).
#show.
% model: covers(1)
