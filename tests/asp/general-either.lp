% load: general.lp hypothesis.lp coverage.lp consistent.lp
% One negative that either condition excludes: each alone is most general.
choice(1, sky). choice(2, wind).
example(e). negative(e). has(e, rainy). has(e, weak). fails(rainy, 1). fails(weak, 2).
% model: chosen(1)
% model: chosen(2)
