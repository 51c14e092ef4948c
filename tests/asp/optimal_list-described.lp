% load: optimal_list.lp
% A rule for no would make no mistake, but the rules are to describe yes.
class(yes; no). described(yes). price(1). position(1).
rows(a, yes, 5). rows(b, no, 5). rows(c, no, 2).
candidate(exact; loose). covers(exact, (b; c)). covers(loose, (a; c)).
% model: body(1,loose) predicts(1,yes) default(no) cost(1,rule,1) cost(2,c,no)
