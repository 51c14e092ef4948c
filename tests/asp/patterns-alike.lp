% load: patterns.lp coverage.lp
% options: --project
% Four ways to hold two conditions exclude only two sets of examples.
{ holds(1; 2) }. example(e). has(e, rainy). fails(rainy, (1; 2)).
#defined empty/0.
#show excluded/1.
% model:
% model: excluded(e)
