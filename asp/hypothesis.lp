% What a hypothesis, or the body of a rule, is: a choice of conditions.
% An attribute has one slot, or two when it is ordered: a lower and an upper bound.

#defined choice/2.          % choice(Condition, Slot)
#defined part/1.            % part(Condition): it drops one value from its slot's set
#defined blocks/2.          % blocks(Condition, Slot): it speaks for its attribute's other slot too
#defined implies/2.         % implies(Condition, Weaker)
#defined clash/2.           % clash(Clash, Condition): no value meets all of a clash's conditions
#defined max_conditions/1.  % max_conditions(Limit)
#defined may_be_empty/0.    % the examples leave room for the hypothesis that covers nothing

slot(Slot) :- choice(_, Slot).

% Any conditions may be chosen, but a slot takes only one, or the parts of one set.
{ chosen(Condition) } :- choice(Condition, _).
:- slot(Slot), #count {
       Condition : chosen(Condition), choice(Condition, Slot), not part(Condition);
       set : chosen(Condition), choice(Condition, Slot), part(Condition)
   } > 1.

% A hypothesis holds its conditions and all that they imply. To hold less is to be more general.
holds(Condition) :- chosen(Condition).
holds(Weaker) :- holds(Condition), implies(Condition, Weaker).

% It does not contradict itself.
:- clash(Clash, _), holds(Condition) : clash(Clash, Condition).

% The one hypothesis that covers nothing has no conditions.
{ empty } :- may_be_empty.
:- empty, chosen(_).

% Its size is the number of slots that it fills.
filled(Slot) :- chosen(Condition), choice(Condition, Slot).
:- max_conditions(Limit), #count { Slot : filled(Slot) } > Limit.

% IS MISSING and IS KNOWN take one slot of an ordered attribute, and leave the other empty.
:- chosen(Condition), blocks(Condition, Slot), filled(Slot).

#show chosen/1.
#show empty/0.
