% load: terms.lp
% With no limit on mistakes, the optimum has the fewest.
candidate(wide; narrow). positives((a; b), 2). negatives(c, 3).
covers(wide, (a; b; c)). covers(narrow, a).
% model: term(narrow) mistakes(b,positive,2)
