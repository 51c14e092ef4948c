% Background knowledge is read as data, never consulted, and called only if the sandbox passes it.
% Its clauses live in the module `task`.

:- module(loading, [load/2, vet/2]).
:- use_module(library(sandbox), [safe_goal/1]).
:- use_module(library(prolog_wrap), [wrap_predicate/4]).
:- set_module(task:base(system)).

:- dynamic defined_at/3.  % defined_at(Name/Arity, File, Line)
:- dynamic remark/4.      % remark(Kind, File, Line, Text)

%!  load(+Texts, -Remarks)
%   A remark is [Kind, File, Line, Text], where files count from 0.
load(Texts, Remarks) :-
    findall(Clause, (nth0(File, Texts, Text), open_string(Text, In), clause_in(In, File, Clause)),
            Clauses),
    forall(member(Clause, Clauses), add(Clause)),
    remarks(Remarks).

remarks(Remarks) :-
    findall([Kind, File, Line, Text], retract(remark(Kind, File, Line, Text)), Remarks).

note(Kind, File, Line, Term) :-
    format(string(Text), "~W", [Term, [quoted(true), max_depth(6)]]),
    assertz(remark(Kind, File, Line, Text)).

% Each relation is declared before any clause is added, so that it hides a library's of its name.
clause_in(In, File, Clause) :-
    repeat,
    (   next_term(In, File, Term, Line), Term \== end_of_file
    ->  catch(statement(Term, File, Line, Clause), error(_, _),
              (note("refused", File, Line, Term), fail))
    ;   !, fail
    ).

% Asking for the quasi quotations keeps their parsers from being run.
next_term(In, File, Term, Line) :-
    catch(read_term(In, Term, [module(task), term_position(Position), quasi_quotations(_)]),
          error(syntax_error(Cause), stream(_, Line, _, _)),
          (note("syntax", File, Line, Cause), fail)),
    stream_position_data(line_count, Position, Line).

statement(Term, File, Line, _) :-
    ( Term = (:- Directive) ; Term = (?- Directive) ), !,
    (   ground(Directive), directive(Directive) -> true ; note("directive", File, Line, Directive) ),
    fail.
statement((Head --> Body), File, Line, Clause) :- !,
    dcg_translate_rule((Head --> Body), Rule),
    statement(Rule, File, Line, Clause).
statement(Clause, File, Line, at(Clause, File, Line)) :-
    head_of(Clause, Head),
    functor(Head, Name, Arity),
    (   defined_at(Name/Arity, _, _)
    ->  true
    ;   \+ reserved(Name), declare(Name/Arity)
    ->  assertz(defined_at(Name/Arity, File, Line))
    ;   note("refused", File, Line, Name/Arity), fail
    ).

head_of((Head :- _), Head) :- !.
head_of(((Head, _) => _), Head) :- !.
head_of((Head => _), Head) :- !.
head_of(Head, Head).

reserved(:).
reserved(:-).
reserved(term_expansion).
reserved(goal_expansion).

declare(Name/Arity) :-
    atom(Name), integer(Arity),
    catch(dynamic(task:Name/Arity), error(_, _), fail).

add(at(Clause, File, Line)) :-
    catch(assertz(task:Clause), error(_, _), note("refused", File, Line, Clause)).

% The directives that are honoured. None runs a goal of the task's.
directive((One, Other)) :- directive(One), directive(Other).
directive(style_check(_)).
directive(discontiguous(_)).
directive(multifile(Names)) :- each(Names, declare).
directive(dynamic(Names)) :- each(Names, declare).
directive(table(Names)) :- each(Names, tabled).
directive(op(Priority, Type, Name)) :- atom(Name), op(Priority, Type, task:Name).
directive(use_module(library(Name))) :- pure_library(Name), use_module(task:library(Name)).
directive(use_module(Library, _)) :- directive(use_module(Library)).
directive(ensure_loaded(Library)) :- directive(use_module(Library)).

each((One, Other), Action) :- !, each(One, Action), each(Other, Action).
each(Names, Action) :- is_list(Names), !, maplist(Action, Names).
each(Name, Action) :- call(Action, Name).

tabled(Indicator) :- declare(Indicator), table(task:Indicator).

pure_library(Name) :-
    memberchk(Name, [aggregate, apply, assoc, clpb, clpfd, dcg/basics, dif, lists, ordsets, pairs,
                     solution_sequences, ugraphs, yall]).

%!  vet(+Name/Arity, -Remarks)
%   Nothing may call a relation that has a remark of the kind "unsafe".
%   A predicate that it needs and nothing defines is never true.
vet(Name/Arity, Remarks) :-
    functor(Goal, Name, Arity),
    ( defined_at(Name/Arity, File, Line) -> true ; File = 0, Line = 0 ),
    vet(Goal, File, Line),
    remarks(Remarks).

vet(Goal, File, Line) :-
    catch(safe_goal(task:Goal), Error, true),
    (   var(Error)
    ->  true
    ;   Error = error(existence_error(procedure, Missing), _),
        strip_module(task:Missing, task, Plain), functor(Plain, Name, Arity),
        \+ current_predicate(task:Name/Arity), declare(Name/Arity)
    ->  note("undefined", File, Line, Name/Arity),
        vet(Goal, File, Line)
    ;   culprit(Error, Culprit),
        note("unsafe", File, Line, Culprit)
    ).

% The last goal on the way to the fault that the task itself wrote.
culprit(error(Cause, sandbox(_, Callers)), Name/Arity) :-
    ( Cause = permission_error(_, _, Goal) -> Path = [Goal | Callers] ; Path = Callers ),
    append(_, [Called, Caller | _], Path),
    indicator(Caller, Own), defined_at(Own, _, _), !,
    ( indicator(Called, Name/Arity), \+ defined_at(Name/Arity, _, _) -> true ; Name/Arity = call/1 ).
culprit(error(instantiation_error, _), call/1) :- !.
culprit(error(Cause, _), Cause).

indicator(Goal, Name/Arity) :- strip_module(Goal, _, Plain), functor(Plain, Name, Arity).

% The sandbox is made for servers, and passes some goals that load a file, run a goal in a
% message, add a rule, or get round the limits.
withheld(Goal) :-
    indicator(Goal, Name/_),
    memberchk(Name, [use_module, load_files, print_message, message_to_codes, message_to_string,
                     sleep, abort, set_prolog_stack]).
withheld(Goal) :-
    strip_module(Goal, _, Plain), compound(Plain), compound_name_arguments(Plain, Name, [Clause]),
    memberchk(Name, [assert, asserta, assertz]),
    compound(Clause), compound_name_arity(Clause, Neck, 2), memberchk(Neck, [=>, ?=>]).

% A task's own predicate may have one of those names. To this error, the sandbox adds the callers.
refuses(Goal) :-
    withheld(Goal),
    ( Goal = Module:_, Module \== task -> throw(error(instantiation_error, _)) ; true ).

:- wrap_predicate(sandbox:safe_primitive(Goal), withheld, Passes,
                  (\+ loading:refuses(Goal), Passes)).
