% What each test of a query means for a conjunction.
% Load with where.lp, hypothesis.lp and coverage.lp; for `uses` and `has`, with bias.lp too.

#defined asks_for/2.     % asks_for(Node, Item): `uses` or `has`, with an item as in bias.lp
#defined present/1.      % present(Item), which bias.lp defines
#defined covering/2.     % covering(Node, Example): `covers`, of an instance described as an example
#defined sizing/1.       % sizing(Node): `size`
#defined judging/4.      % judging(Node, Example, Sign, Rows): `mistakes`, with one of its examples
#defined above/1.        % above(Node): `generalizes H`, where H is not the empty hypothesis
#defined beyond/2.       % beyond(Node, Condition): H does not imply this condition
#defined below/1.        % below(Node): `specializes H`
#defined to_imply/2.     % to_imply(Node, Goal): a condition of H
#defined way/3.          % way(Node, Goal, Way): some conditions that imply the goal together
#defined step/4.         % step(Node, Goal, Way, Condition): one of those conditions

% `uses` and `has` mean just what they would in a `require` statement.
satisfied(Node) :- asks_for(Node, _), present(Item) : asks_for(Node, Item).

satisfied(Node) :- covering(Node, Example), not excluded(Example).

% where.lp compares these amounts with their limits.
adds(Node, Slot, 1) :- sizing(Node), filled(Slot).
adds(Node, (Example, positive), Rows) :- judging(Node, Example, positive, Rows), excluded(Example).
adds(Node, (Example, negative), Rows) :-
    judging(Node, Example, negative, Rows), not excluded(Example).

% A hypothesis generalizes H if H implies each of its conditions.
satisfied(Node) :- above(Node), not empty, not chosen(Condition) : beyond(Node, Condition).

% It specializes H if it implies each condition of H. The empty hypothesis implies everything.
implied(Node, Goal) :- way(Node, Goal, Way), chosen(Condition) : step(Node, Goal, Way, Condition).
satisfied(Node) :- below(Node), implied(Node, Goal) : to_imply(Node, Goal).
satisfied(Node) :- below(Node), empty.
