% load: terms.lp
% Any two halves cover the positives, and so does the whole; nothing is added to either.
candidate(ab; bc; whole; only_a). positives((a; b; c), 1). max_terms(3). max_mistakes(0).
covers(ab, (a; b)). covers(bc, (b; c)). covers(whole, (a; b; c)). covers(only_a, a).
% model: term(whole)
% model: term(ab) term(bc)
% model: term(only_a) term(bc)
