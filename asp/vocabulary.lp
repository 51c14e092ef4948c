% The words in which bias and extensions speak of a hypothesis or rule. Load with hypothesis.lp.
% Attributes, operators and values are strings.

#defined states/4.     % states(Condition, Attribute, Op, Value)
#defined drops/3.      % drops(Condition, Attribute, Value), for the parts of a set
#defined value/2.      % value(Attribute, Value), for attributes with such parts
#defined attribute/1.  % attribute(Attribute)
#defined rank/3.       % rank(Attribute, Value, Integer): ordered values compare by their ranks

% condition(Attribute, Op, Value) is each condition as it is printed.
% The operators "missing" and "known" have the value "".
condition(Attribute, Op, Value) :- chosen(Condition), states(Condition, Attribute, Op, Value).

% A set gives one "in" for each value that it keeps, or "=" when it keeps only one.
narrowed(Attribute) :- chosen(Condition), drops(Condition, Attribute, _).
kept(Attribute, Value) :-
    narrowed(Attribute), value(Attribute, Value),
    not chosen(Condition) : drops(Condition, Attribute, Value).
several(Attribute) :- value(Attribute, _), #count { Value : kept(Attribute, Value) } > 1.
condition(Attribute, "in", Value) :- kept(Attribute, Value), several(Attribute).
condition(Attribute, "=", Value) :- kept(Attribute, Value), not several(Attribute).

% uses(Attribute) says that there is a condition on it.
uses(Attribute) :- condition(Attribute, _, _).
