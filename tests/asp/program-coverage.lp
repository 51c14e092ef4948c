% load: program.lp clause_coverage.lp
% The short rules cover too few rows.
rule(one, 2). rule(other, 2). rule(both, 5). rule(loose, 2).
positive((a; b), 3). negative(c, 1).
derives((one; both; loose), a). derives((other; both; loose), b). derives(loose, c).
min_coverage(4).
% model: picked(both)
