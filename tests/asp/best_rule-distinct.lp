% load: best_rule.lp hypothesis.lp coverage.lp
% An earlier rule has a and b. All three rows would share two of three; a alone shares one of two.
choice(1, 0).
example(a; b; c). has((b; c), rainy). fails(rainy, 1).
right((a; b; c), 1). rows((a; b; c), 1). gain((a; b; c), 1).
earlier(0, 2). shares(0, (a; b), 1).
% model: chosen(1)
