% load: terms.lp
% Two terms would fit, but only one is allowed.
pattern(1..3). positive(a; b). covers((1; 3), a). covers((2; 3), b). max_terms(1).
% model: term(3)
