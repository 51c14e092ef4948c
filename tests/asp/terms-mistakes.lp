% load: terms.lp
% With two mistakes allowed, no term at all will do. A term that covers only negatives never does.
candidate(wide; bad). positives(a, 2). negatives(b, 1). max_mistakes(2).
covers(wide, (a; b)). covers(bad, b).
% model: mistakes(a,positive,2)
% model: term(wide) mistakes(b,negative,1)
