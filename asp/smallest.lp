% A given number of rules, with the fewest conditions in all, that cover each positive example
% and no negative one. Conditions and examples are described as for hypothesis.lp and coverage.lp.

#defined rule/1.            % rule(Rule), numbered from 0
#defined choice/2.          % choice(Condition, Slot)
#defined part/1.            % part(Condition): it drops one value from its slot's set
#defined implies/2.         % implies(Condition, Weaker)
#defined max_conditions/1.  % max_conditions(Limit), for each rule
#defined example/1.         % example(Example)
#defined positive/1.        % positive(Example)
#defined has/2.             % has(Example, Cell)
#defined fails/2.           % fails(Cell, Condition), for the weakest conditions that the cell fails
#defined anchor/2.          % anchor(Rule, Example): no two anchors can share a rule
#defined refusal/1.         % refusal(Refusal): a kind of rule that the bias or an extension refuses
#defined having/2.          % having(Refusal, Condition): such a rule has all of these
#defined lacking/2.         % lacking(Refusal, Condition): and none of these

% A rule may choose any condition that its anchor meets. A slot takes one, or the parts of one set.
barred(Rule, Condition) :- anchor(Rule, Example), has(Example, Cell), fails(Cell, Condition).
barred(Rule, Condition) :- barred(Rule, Weaker), implies(Condition, Weaker).
{ chosen(Rule, Condition) } :- rule(Rule), choice(Condition, _), not barred(Rule, Condition).
filled(Rule, Slot) :- chosen(Rule, Condition), choice(Condition, Slot).
:- filled(Rule, Slot), #count {
       Condition : chosen(Rule, Condition), choice(Condition, Slot), not part(Condition);
       set : chosen(Rule, Condition), choice(Condition, Slot), part(Condition)
   } > 1.
:- rule(Rule), max_conditions(Limit), #count { Slot : filled(Rule, Slot) } > Limit.

% No rule is of a refused kind.
:- rule(Rule), refusal(Refusal),
   chosen(Rule, Condition) : having(Refusal, Condition);
   not chosen(Rule, Condition) : lacking(Refusal, Condition).

% A rule excludes an example when it holds a condition that one of the example's cells fails.
holds(Rule, Condition) :- chosen(Rule, Condition).
holds(Rule, Weaker) :- holds(Rule, Condition), implies(Condition, Weaker).
rejected(Rule, Cell) :- fails(Cell, Condition), holds(Rule, Condition).
excluded(Rule, Example) :- has(Example, Cell), rejected(Rule, Cell).

% Every rule excludes every negative example, and some rule covers each positive one.
:- rule(Rule), example(Example), not positive(Example), not excluded(Rule, Example).
:- positive(Example), excluded(Rule, Example) : rule(Rule).

% Rules without an anchor could swap places, so they come in the order of their first positive.
free(Rule) :- rule(Rule), not anchor(Rule, _).
begun(Rule, Example) :- free(Rule), positive(Example), not excluded(Rule, Example).
begun(Rule, Example + 1) :- begun(Rule, Example), positive(Example + 1).
:- begun(Rule + 1, Example), free(Rule), not begun(Rule, Example).

#minimize { 1, Rule, Slot : filled(Rule, Slot) }.

#show chosen/2.
