% load: coverage.lp hypothesis.lp
% An example is excluded by a condition that it fails, by a tighter one, and by the empty hypothesis.
choice(1..2, low). implies(2, 1). may_be_empty.
example(a; b; c). has(a, small). has(b, middle). fails(small, 1). fails(middle, 2).
#show excluded/1.
% model:
% model: chosen(1) excluded(a)
% model: chosen(2) excluded(a) excluded(b)
% model: empty excluded(a) excluded(b) excluded(c)
