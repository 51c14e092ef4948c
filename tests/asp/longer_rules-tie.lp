% load: longer_rules.lp program.lp clause_coverage.lp
% A longer rule could only tie with the two listed ones, so those are optimal.
rule(0, 2). rule(1, 3).
positive((a; b), 1).
derives(0, a). derives(1, b).
stand_in(2..3). stand_in_size(5).
% model: picked(0) picked(1)
