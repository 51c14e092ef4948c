% load: program.lp clause_coverage.lp
% Two short rules cost less than one long one, and no negative may be covered.
rule(one, 2). rule(other, 2). rule(both, 5). rule(loose, 2).
positive((a; b), 3). negative(c, 1).
derives((one; both; loose), a). derives((other; both; loose), b). derives(loose, c).
% model: picked(one) picked(other)
