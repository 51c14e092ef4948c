% load: program.lp clause_coverage.lp
% With one rule allowed, it is the long one.
rule(one, 2). rule(other, 2). rule(both, 5). rule(loose, 2).
positive((a; b), 3). negative(c, 1).
derives((one; both; loose), a). derives((other; both; loose), b). derives(loose, c).
max_rules(1).
% model: picked(both)
