% load: longer_rules.lp program.lp clause_coverage.lp
% The two listed rules cost 5. One longer rule of size 4 might cover both positives.
rule(0, 2). rule(1, 3).
positive((a; b), 1). negative(c, 1).
derives(0, a). derives(1, b).
stand_in(2). stand_in_size(4..5).
% model: picked(2) standing_in(2)
