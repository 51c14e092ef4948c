% Decides which of a task's predicates may be loaded, by walking their call graph.
%
% A predicate passes if every goal that it can reach is written out in the text, and is either the
% task's own or on the allow-list of allowed.pl. server.pl compiles only the clauses of predicates
% that have passed. So even if SWI-Prolog were to call another of the task's predicates as a hook,
% it would find no clause to run.

:- module(vetting, [vet_relation/1, vet_directive/2, has_passed/2]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(allowed).
:- use_module(reading).

%!  has_passed(?Name, ?Arity) is nondet.
%   The task's predicate Name/Arity may be loaded.
%!  calls_argument(?Indicator, ?Position, ?Extra) is nondet.
%   The task's predicate calls its argument at Position, with Extra more arguments. So wherever
%   the predicate is called, that argument is vetted as a goal.
%!  found(?Finding) is nondet.
%   What the present walk has met. It takes effect only if the whole walk passes.
:- dynamic has_passed/2, calls_argument/3, found/1.

%!  vet_relation(+Indicator) is det.
%   Vet a relation that learned rules may call with any arguments. If it does not pass, there is a
%   remark of the kind "unsafe" or "unwritten".
vet_relation(Name/Arity) :-
    functor(Goal, Name, Arity),
    ( own(Name, Arity, Place) -> true ; Place = 0:0 ),
    catch(( walk(Goal, Place), accept ), refused(Kind, At, Culprit), remark(Kind, At, Culprit)).

%!  vet_directive(+Goal, +Place) is semidet.
%   Succeeds if the directive passes and is worth running, which it is only if it may add or remove
%   facts. One that calls an unknown predicate was written for another program, such as Aleph.
vet_directive(Goal, Place) :-
    catch(walk(Goal, Place), refused(_, _, _), fail),
    once(( found(changes_facts) ; found(passed_before) )),
    \+ undefined(_, _),
    accept.

% A walk is repeated until it finds no more arguments that are called, since earlier calls of such
% a predicate were passed over without a look at that argument.
walk(Goal, Place) :-
    retractall(found(_)),
    check_goal(Goal, clause(none, Place)),
    ( found(new_called_argument) -> walk(Goal, Place) ; true ).

accept :-
    forall(undefined(Indicator, Place), declare_empty(Indicator, Place)),
    forall(found(own(Name, Arity)), assertz(has_passed(Name, Arity))),
    forall(found(library(Library, Indicator)),
           ( load_library(Library), use_module(task:library(Library), [Indicator]) )),
    forall(found(lambda), ( load_library(yall), use_module(task:library(yall)) )).

undefined(Name/Arity, Place) :-
    found(unknown(Name/Arity, Place)), \+ own(Name, Arity, _).

declare_empty(Indicator, Place) :-
    (   declare(Indicator, Place)
    ->  remark("undefined", Place, Indicator)
    ;   throw(refused("unsafe", Place, Indicator))
    ).

note(Finding) :- ( found(Finding) -> true ; assertz(found(Finding)) ).

% A Clause is clause(Head, Place): where the goal is written, with the head `none` outside a clause.
refuse(Kind, clause(_, Place), Culprit) :- throw(refused(Kind, Place, Culprit)).


                /* Goals */

% No check may bind a variable of the goal: it would then vet another goal than the one that runs.
check_goal(Goal, Clause) :- check_closure(Goal, [], Clause).

% Check the goal that Closure becomes when the arguments Extra are added to it.
check_closure(Closure, Extra, Clause) :-
    var(Closure), !,
    length(Extra, Count),
    ( is_called_argument(Closure, Count, Clause) -> true ; refuse("unwritten", Clause, call) ).
check_closure(Module:Closure, Extra, Clause) :- !,
    % In another module, a goal among the arguments would not be the task's.
    (   atom(Module), name_and_arguments(Closure, Extra, Name, Arguments),
        length(Arguments, Arity)
    ->  (   allowed(Name, Arity, Module, []), is_available(Module)
        ->  load_library(Module)
        ;   refuse("unsafe", Clause, Module:Name/Arity)
        )
    ;   refuse("unwritten", Clause, call)
    ).
check_closure(Closure, Extra, Clause) :-
    (   name_and_arguments(Closure, Extra, Name, Arguments)
    ->  length(Arguments, Arity),
        check_call(Name, Arity, Arguments, Clause)
    ;   refuse("unsafe", Clause, Closure)
    ).

name_and_arguments(Name, Extra, Name, Extra) :- atom(Name), !.
name_and_arguments(Closure, Extra, Name, Arguments) :-
    compound(Closure), compound_name_arguments(Closure, Name, Given), atom(Name),
    append(Given, Extra, Arguments).

% The compiler handles control constructs itself, so they come before the task's own predicates.
check_call(Name, Arity, Goals, Clause) :-
    is_control(Name/Arity), !,
    forall(member(Goal, Goals), check_goal(Goal, Clause)).
check_call(^, 2, [_, Goal], Clause) :- !,
    check_goal(Goal, Clause).
check_call(call, _, [Closure | Extra], Clause) :- !,
    check_closure(Closure, Extra, Clause).
check_call(Name, Arity, Arguments, Clause) :-
    own(Name, Arity, _), !,
    check_own(Name, Arity),
    forall(calls_argument(Name/Arity, Position, Count),
           ( nth1(Position, Arguments, Closure), check_argument(Count, Closure, Clause) )).
check_call(>>, Arity, [Parameters, Body | Extra], Clause) :- Arity =< 9, !,
    (   lambda_arguments(Parameters, Extra, Unused)
    ->  note(lambda), check_closure(Body, Unused, Clause)
    ;   refuse("unwritten", Clause, (>>)/Arity)
    ).
check_call(/, Arity, [_, Body | Extra], Clause) :- Arity =< 9, !,
    note(lambda), check_closure(Body, Extra, Clause).
check_call(Name, Arity, Arguments, Clause) :-
    allowed(Name, Arity, Library, Kinds), is_available(Library), !,
    ( Library == system -> true ; note(library(Library, Name/Arity)) ),
    (   forall(( nth1(Position, Kinds, Kind), nth1(Position, Arguments, Argument) ),
               check_argument(Kind, Argument, Clause))
    ->  true
    ;   refuse("argument", Clause, Name/Arity)
    ).
check_call(Name, Arity, _, Clause) :-
    Clause = clause(_, Place),
    (   is_defined_by_swipl(Name/Arity)
    ->  refuse("unsafe", Clause, Name/Arity)
    ;   found(unknown(Name/Arity, _))
    ->  true
    ;   note(unknown(Name/Arity, Place))
    ).

is_control(Indicator) :- memberchk(Indicator, [(',')/2, (;)/2, ('|')/2, (->)/2, (*->)/2, (\+)/1]).

is_available(Library) :- ( needs_import(Library) -> is_imported(Library) ; true ).

% The arguments that a lambda passes on to its body, after its parameters have taken theirs.
lambda_arguments(Parameters, Extra, Unused) :-
    ( subsumes_term(_/_, Parameters) -> Parameters = _/List ; List = Parameters ),
    is_list(List), length(List, Count), length(Taken, Count),
    append(Taken, Unused, Extra).


                /* The task's own predicates */

check_own(Name, Arity) :- found(own(Name, Arity)), !.
check_own(Name, Arity) :- has_passed(Name, Arity), !, note(passed_before).
check_own(Name, Arity) :-
    note(own(Name, Arity)),
    forall(task_rule(Name, Arity, Head-Body, Place),
           ( check_no_dict_function(Head-Body, clause(Head, Place)),
             check_goal(Body, clause(Head, Place)) )).

% SWI-Prolog would expand `Dict.key` into a call, which reading.pl does not do.
check_no_dict_function(Term, Clause) :-
    (   \+ compound(Term)
    ->  true
    ;   compound_name_arity(Term, '.', 2)
    ->  refuse("unsafe", Clause, '.'/3)
    ;   forall(arg(_, Term, Part), check_no_dict_function(Part, Clause))
    ).

% A variable may be called if it is an argument of the head, since each caller then has to write
% the goal out. Tabling may replace an argument by a new variable, so it is excluded. The limit on
% Count makes sure that the walks end.
is_called_argument(Variable, Count, clause(Head, _)) :-
    compound(Head), compound_name_arity(Head, Name, Arity), \+ is_tabled(Name/Arity), Count =< 7,
    arg(Position, Head, Argument), Argument == Variable, !,
    (   calls_argument(Name/Arity, Position, Count)
    ->  true
    ;   assertz(calls_argument(Name/Arity, Position, Count)), note(new_called_argument)
    ).


                /* Arguments of the kinds that allowed.pl lists */

% Fails if the argument is not of its kind.
check_argument(?, _, _).
check_argument(Count, Closure, Clause) :-
    integer(Count), length(Extra, Count), check_closure(Closure, Extra, Clause).
check_argument(grammar, Body, Clause) :-
    check_grammar(Body, Clause).
check_argument(fact, Fact, clause(_, Place)) :-
    name_and_arguments(Fact, [], Name, Arguments), length(Arguments, Arity),
    (   own(Name, Arity, _)
    ->  true
    ;   \+ is_defined_by_swipl(Name/Arity), declare(Name/Arity, Place)
    ),
    check_own(Name, Arity), note(changes_facts).
check_argument(format, Format, _) :-
    catch(text_to_string(Format, Text), error(_, _), fail),
    string_chars(Text, Characters), plain_format(Characters, []), !.
check_argument(sink, Sink, _) :-
    nonvar(Sink), functor(Sink, Name, Arity),
    memberchk(Name/Arity, [ atom/1, string/1, codes/1, codes/2, chars/1, chars/2,
                            user_output/0, user_error/0 ]).

check_grammar(Body, Clause) :- var(Body), !, refuse("unwritten", Clause, phrase).
check_grammar(Terminals, _) :-
    ( Terminals == [] ; Terminals = [_ | _] ; string(Terminals) ; Terminals == ! ), !.
check_grammar({Goal}, Clause) :- !, check_goal(Goal, Clause).
check_grammar(Body, Clause) :-
    name_and_arguments(Body, [], Name, Parts), length(Parts, Arity), is_control(Name/Arity), !,
    forall(member(Part, Parts), check_grammar(Part, Clause)).
check_grammar(Nonterminal, Clause) :- check_closure(Nonterminal, [_, _], Clause).

% A format without ~@, ~p and ~W, which call a goal, a hook, and a goal among the options.
plain_format --> [].
plain_format --> [Character], { Character \== (~) }, !, plain_format.
plain_format -->
    [~], format_argument, [Directive], { sub_atom('acdDefgiInNqrRstw|+~', _, 1, _, Directive) }, !,
    plain_format.

format_argument --> [*], !.
format_argument --> ['`', _], !.
format_argument --> [Digit], { sub_atom('0123456789', _, 1, _, Digit) }, !, format_argument.
format_argument --> [].
