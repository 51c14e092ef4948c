% load: optimal_list.lp
% The exception has to come before the rule, and a third rule would not win back its price.
candidate(exception; rule; rare). class(yes; no). position(1..3). price(2).
rows(a, no, 5). rows(b, yes, 9). rows(c, no, 9). rows(d, yes, 1).
covers(exception, a). covers(rule, (a; b)). covers(rare, d).
% model: body(1,exception) predicts(1,no) body(2,rule) predicts(2,yes) default(no) cost(2,rule,1) cost(2,rule,2) cost(1,d,yes)
