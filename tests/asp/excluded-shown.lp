% load: excluded.lp
% It shows the excluded examples, and nothing else.
example(a; b). excluded(a).
% model: excluded(a)
