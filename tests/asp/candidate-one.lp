% load: candidate.lp clause_coverage.lp
% One rule is picked. The head fills no slot.
rule(0, 2). rule(1, 3). example(a; b). derives(0, (a; b)). derives(1, a).
#show filled/1. #show excluded/1.
% model: picked(0) filled(1)
% model: picked(1) filled(1) filled(2) excluded(b)
