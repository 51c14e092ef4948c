% Answers pyconcept's requests about background knowledge. A request is a term. A reply is a line
% of JSON: the answer, the sizes of the terms that got a number, and the inferences that it took.

:- module(server, [serve/0]).
:- use_module(loading).

:- dynamic numbered/3.  % numbered(Number, Hash, Term)
:- dynamic unsent/1.    % unsent(Size)
:- dynamic learned/3.   % learned(Rule, Variables, Head), with the rule's body
:- dynamic added/1.     % added(Reference): a clause of the learned program
:- dynamic raised/0.
:- dynamic needs_tables/0.
:- table tabled/1.

% What a task prints goes nowhere.
serve :-
    current_input(In), current_output(Out), open_null_stream(Null),
    set_stream(In, encoding(utf8)), set_stream(Out, buffer(full)),
    set_stream(Null, alias(user_output)), set_output(Null),
    repeat,
    read_term(In, Request, [module(server)]),
    (   Request == end_of_file -> ! ; reply(Request, Out), fail ).

reply(Request, Out) :-
    statistics(inferences, Before),
    ( answer(Request, Answer) -> true ; halt(1) ),
    statistics(inferences, After),
    findall(Size, retract(unsent(Size)), Sizes),
    Inferences is After - Before,
    write(Out, [Answer, Sizes, Inferences]), nl(Out), flush_output(Out).

answer(load(Texts), Json) :- load(Texts, Remarks), json(Remarks, Json).
answer(vet(Name, Arity), Json) :- vet(Name/Arity, Remarks), json(Remarks, Json).
answer(number(Terms), Numbers) :- maplist(number_of, Terms, Numbers).
answer(spell(Numbers), Trees) :- maplist(term_of, Numbers, Terms), maplist(tree, Terms, Trees).
answer(facts(Name, Arity), Rows) :-
    functor(Goal, Name, Arity), Goal =.. [_ | Arguments],
    (   predicate_property(task:Goal, implementation_module(task)),
        predicate_property(task:Goal, number_of_rules(0)),
        forall(task:Goal, ground(Goal))
    ->  findall(Row, (task:Goal, maplist(number_of, Arguments, Row)), Rows)
    ;   Rows = null
    ).
answer(call(Name, Arguments, Inputs, Outputs, Limit, Calls), Answers) :-
    Goal =.. [Name | Arguments],
    findall(Rows, ( member(Call, Calls), maplist(term_of, Call, Inputs),
                    solutions(Outputs, task:Goal, Limit, Rows) ), Answers).
answer(program(Rules), null) :-
    forall(retract(added(Reference)), erase(Reference)), retractall(needs_tables),
    forall(member(Rule, Rules), (assertz(Rule, Reference), assertz(added(Reference)))).
answer(derive(Wanted, Rules, Name, Arguments, Limit), Answers) :-
    abolish_module_tables(server),
    Head =.. [Name | Arguments],
    findall(Rows, (member(Rule, Rules), derivations(Wanted, Rule, Head, Limit, Rows)), Found),
    ( retract(raised) -> Answers = [1, Found] ; Answers = [0, Found] ).

% All the solutions as rows of numbers, or null if the goal raises, passes the limit or leaves a
% variable unbound.
solutions(Template, Goal, Limit, Rows) :-
    catch(call_with_inference_limit(findall(Template, Goal, Found), Limit, Outcome), _, fail),
    Outcome \== inference_limit_exceeded,
    ground(Found), acyclic_term(Found), !,
    maplist(maplist(number_of), Found, Rows).
solutions(_, _, _, null).

% A learned program is run as its export is: from left to right, and tabled.
derived(Head) :- ( needs_tables -> tabled(Head) ; learned(_, _, Head) ).
tabled(Head) :- learned(_, _, Head).
background(Goal) :- catch(task:Goal, error(Error, _), failed(Error)).

failed(resource_error(What)) :- throw(What).
failed(_) :- \+ raised, assertz(raised), fail.

% If the search for all proofs ends without tables, it ends with them, and is much quicker.
derivations(truth, Rule, Head, Limit, Rows) :-
    \+ needs_tables, Short is Limit // 20,
    ( solutions([], learned(Rule, _, Head), Short, Proofs), Proofs \== null
    -> !, sort(Proofs, Rows)
    ;  assertz(needs_tables), fail
    ).
derivations(truth, Rule, Head, Limit, Rows) :-
    solutions([], once(learned(Rule, _, Head)), Limit, Rows).
derivations(values, Rule, Head, Limit, Rows) :-
    ( needs_tables -> true ; assertz(needs_tables) ),
    Goal = learned(Rule, Variables, Head), Head =.. [_ | Arguments],
    ( ground(Head) -> Asked = once(Goal) ; Asked = Goal ),
    solutions(Row, (Asked, maplist(shown, Variables, Values), append(Arguments, Values, Row)),
              Limit, Rows).

shown(Value, Shown) :- ( ground(Value) -> Shown = Value ; Shown = '_' ).

number_of(Term, Number) :-
    term_hash(Term, Hash),
    (   numbered(Number, Hash, Known), Known == Term
    ->  true
    ;   flag(terms, Number, Number + 1), term_size(Term, Size),
        assertz(numbered(Number, Hash, Term)), assertz(unsent(Size))
    ).

term_of(Number, Term) :- numbered(Number, _, Term), !.

% A number stands for itself, and any other term is a list that starts with its kind.
tree(Term, Term) :- integer(Term), msb(abs(Term) + 1) < 10000, !.
tree(Term, Term) :- float(Term), abs(Term) < inf, !.
tree(Term, [0, Trees]) :- is_list(Term), !, maplist(tree, Term, Trees).
tree([Head | Tail], [0, [First], Rest]) :- !, tree(Head, First), tree(Tail, Rest).
tree(Term, [1, Json]) :- string(Term), !, json(Term, Json).
tree(Term, [2, Json, Trees]) :-
    ( compound(Term) -> compound_name_arguments(Term, Name, Parts) ; Name = Term, Parts = [] ),
    format(string(Text), "~w", [Name]), json(Text, Json), maplist(tree, Parts, Trees).

% Text travels as its code points, which need no escapes.
json(Text, Codes) :- string(Text), !, string_codes(Text, Codes).
json(Items, Json) :- is_list(Items), !, maplist(json, Items, Json).
json(Number, Number).
