% load: terms.lp
% Two terms would fit, but only one is allowed.
candidate(1..3). positives((a; b), 1). covers((1; 3), a). covers((2; 3), b).
max_terms(1). max_mistakes(0).
% model: term(3)
