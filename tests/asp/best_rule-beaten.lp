% load: best_rule.lp hypothesis.lp coverage.lp
% Nothing gets more right than the beaten record, so it takes fewer wrong, and the shorter rule.
choice(1, 0). choice(2, 2).
example(a; b; c). has(b, rainy). has(c, rainy). has(c, weak). fails(rainy, 1). fails(weak, 2).
right((a; b), 1). wrong(c, 1). rows((a; b; c), 1). gain((a; b), 1). gain(c, -1).
beaten(2, 1). taken(0). taken_covers(0, (a; b)).
% model: chosen(1)
