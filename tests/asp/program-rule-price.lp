% load: program.lp clause_coverage.lp
% With a price for each rule, one long rule beats two short ones.
rule(long, 5). rule((left; right), 2). positive((a; b), 1).
derives(long, (a; b)). derives(left, a). derives(right, b).
price(rule, 2).
% model: picked(long)
