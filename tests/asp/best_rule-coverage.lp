% load: best_rule.lp hypothesis.lp coverage.lp
% Only the rule without conditions covers enough.
choice(1, 0). choice(2, 2).
example(a; b; c). has(b, rainy). has(c, rainy). has(c, weak). fails(rainy, 1). fails(weak, 2).
right((a; b), 1). wrong(c, 1). rows((a; b; c), 1). gain((a; b), 1). gain(c, -1).
min_coverage(3). min_right(2).
% model:
