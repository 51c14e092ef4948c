% load: clause_coverage.lp
% A rule covers what it derives.
derives(0, a). derives(1, b).
#show covers/2.
% model: covers(0,a) covers(1,b)
