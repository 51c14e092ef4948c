% load: program.lp clause_coverage.lp
% A rule with more wrong than right pays when a derived negative is cheap.
rule(loose, 2). positive(a, 4). negative(b, 6). derives(loose, (a; b)).
price(literal, 5). price(missed, 5). price(wrong, 1).
noise.
% model: picked(loose)
