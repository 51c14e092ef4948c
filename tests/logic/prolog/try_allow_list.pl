% Helps test_prolog_allow_list.py. It runs in plain SWI-Prolog, with no vetting and no confinement.

:- dynamic escaped/1, trying/1.

entry(Module:Name/Arity, Kinds) :-
    (   allowed:takes_data(Library, Predicates), member(Name/Arity, Predicates)
    ;   allowed:takes_more(Library, Templates), member(Template, Templates),
        functor(Template, Name, Arity)
    ),
    allowed:allowed(Name, Arity, Library, Listed),
    ( Listed == [] -> length(Kinds, Arity), maplist(=(?), Kinds) ; Kinds = Listed ),
    module_of(Library, Module).

module_of(system, system) :- !.
module_of(Library, Module) :-
    absolute_file_name(library(Library), File, [file_type(prolog), access(read)]),
    reading:load_library(Library), module_property(Module, file(File)).

% A line for each predicate: its module, name, kinds, and the kinds that SWI-Prolog declares.
list_entries :-
    forall(entry(Module:Name/Arity, Kinds),
           (   functor(Head, Name, Arity),
               (   \+ predicate_property(Module:Head, defined) -> Declared = [missing]
               ;   predicate_property(Module:Head, meta_predicate(Spec)) -> Spec =.. [_ | Declared]
               ;   length(Declared, Arity), maplist(=(?), Declared)
               ),
               atomic_list_concat(Kinds, ' ', Ours), atomic_list_concat(Declared, ' ', Theirs),
               format("~w\t~q\t~w\t~w~n", [Module, Name, Ours, Theirs])
           )).

% The canary is a harmless goal, of any arity, that records which predicate called it.
sing :- trying(Predicate), ( escaped(Predicate) -> true ; assertz(escaped(Predicate)) ).
:- forall(between(0, 7, Arity), ( functor(Head, canary, Arity), assertz((Head :- sing)) )).
portray(Term) :- Term == canary, sing.
attr_unify_hook(_, _) :- sing.
:- use_module(library(quasi_quotations)).
:- quasi_quotation_syntax(canary).

% The ways in which data can name a goal.
bait(canary).
bait(user:canary).
bait([user:canary]).
bait([user:canary, user:canary]).
bait({user:canary}).
bait(_^(user:canary)).
bait([portray_goal(user:canary)]).
bait([portray(true)]).
bait([min(user:canary)]).
bait(max(user:canary)).
bait(freeze).
bait('~@').
bait("~p").
bait(format("~@", [user:canary])).
bait('{|user:canary||text|}').

% What the other arguments are meanwhile.
filler(_).
filler(1).
filler([1, 2]).
filler(user:canary).
filler([user:canary]).

harmless(Filler, ?, Copy) :- !, copy_term(Filler, Copy).
harmless(_, format, "~w") :- !.
harmless(_, sink, atom(_)) :- !.
harmless(_, grammar, []) :- !.
harmless(_, fact, stored(_)) :- !.
harmless(_, _, user:anything).
:- forall(between(0, 7, Arity), ( functor(Head, anything, Arity), assertz(Head) )).

baited(Kinds, Arguments) :-
    nth1(Position, Kinds, ?, OtherKinds), filler(Filler), bait(Bait),
    maplist(harmless(Filler), OtherKinds, Others0),
    ( Others = Others0 ; select(_, Others0, _, Others) ),
    nth1(Position, Arguments, Bait, Others).

% Variables are bound afterwards, which wakes any goal that the call left in an attribute.
try(Module:Name/Arity, Kinds) :-
    retractall(trying(_)), assertz(trying(Name/Arity)),
    forall(( baited(Kinds, Arguments), Goal =.. [Name | Arguments] ),
           ignore(catch(call_with_inference_limit(
                            ( Module:Goal, term_attvars(Goal, Waiting), maplist(=(1), Waiting) ),
                            2000, _), _, true))).

% A library that is autoloaded here would be missing in pyconcept, where no file can be opened.
:- multifile exception/3.
exception(undefined_predicate, Missing, _) :-
    trying(_), Missing = Module:_, Module \== user, \+ escaped(Missing), assertz(escaped(Missing)),
    fail.

% Prints the predicates that called the canary, of the allow-list and of Unlisted, and those that
% had to be autoloaded.
list_escapes(Unlisted) :-
    set_prolog_flag(quasi_quotations, false),  % as server.pl does
    open_null_stream(Null), current_output(Out), set_output(Null),
    findall(Predicate-Kinds, entry(Predicate, Kinds), Listed),
    findall((user:Name/Arity)-Kinds,
            ( member(Name/Arity, Unlisted), length(Kinds, Arity), maplist(=(?), Kinds) ), Others),
    forall(( member(Predicate-Kinds, Listed) ; member(Predicate-Kinds, Others) ),
           try(Predicate, Kinds)),
    forall(escaped(Predicate), format(Out, "~q~n", [Predicate])).
