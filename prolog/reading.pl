% Reads a task's background knowledge as data. Its files are never consulted: no clause is compiled
% and no goal is run here. vetting.pl decides which of the stored statements server.pl may load.
%
% The task's predicates and operators live in the module `task`. It inherits from `system` and not
% from `user`, so that it sees none of pyconcept's own predicates.

:- module(reading,
          [ read_task/1, statement/3, task_rule/4, own/3, is_tabled/1, is_imported/1, declare/2,
            load_library/1, is_defined_by_swipl/1, remark/3, take_remarks/1 ]).
:- use_module(allowed).
:- set_module(task:base(system)).

% A place is File:Line, where File is the position of a text in the request, from 0.

%!  statement(?Name, ?Arity, ?Statement) is nondet.
%   In the order of the text, clause(Clause) of the predicate Name/Arity, or with no name,
%   directive(Goal, Place) or initialization(Goal, Place).
%!  task_rule(?Name, ?Arity, ?Rule, ?Place) is nondet.
%   A call of Name/Arity may run the Body of Rule, which is Head-Body.
%!  own(?Name, ?Arity, ?Place) is nondet.
%   The task defines or declares Name/Arity, so that hides any library predicate of that name.
:- dynamic statement/3, task_rule/4, own/3.
:- dynamic is_tabled/1, is_imported/1, is_resolved/1, double_quotes/1, pending_remark/1.

double_quotes(string).

%!  remark(+Kind, +Place, +Term) is det.
%   Keep something to tell the user. session.py has the wording for each Kind.
remark(Kind, File:Line, Term) :-
    format(string(Text), "~W", [Term, [quoted(true), max_depth(6)]]),
    assertz(pending_remark([Kind, File, Line, Text])).

%!  take_remarks(-Remarks) is det.
%   The remarks since the last call, each as [Kind, File, Line, Text].
take_remarks(Remarks) :-
    findall(Remark, retract(pending_remark(Remark)), Remarks).


                /* Texts and conditional compilation */

%!  read_task(+Texts) is det.
%   Read the texts one after the other, as if they were one file.
read_task(Texts) :-
    read_texts(Texts, 0, [], Unclosed),
    ( Unclosed = [if(_, Place) | _] -> remark("syntax", Place, if_without_endif) ; true ).

% Ifs has a term if(State, Place) for each open `:- if`, the innermost first. State is `reading`
% in the chosen branch, `waiting` before any branch is chosen, and `done` after it.
read_texts([], _, Ifs, Ifs).
read_texts([Text | Texts], File, Ifs0, Ifs) :-
    open_string(Text, In),
    read_terms(In, File, Ifs0, Ifs1),
    Next is File + 1,
    read_texts(Texts, Next, Ifs1, Ifs).

read_terms(In, File, Ifs0, Ifs) :-
    next_term(In, Read, Line),
    (   Read == term(end_of_file)
    ->  Ifs = Ifs0
    ;   take(Read, File:Line, Ifs0, Ifs1),
        read_terms(In, File, Ifs1, Ifs)
    ).

next_term(In, Read, Line) :-
    double_quotes(Quotes),
    catch(( read_term(In, Term, [module(task), term_position(Position), double_quotes(Quotes)]),
            stream_position_data(line_count, Position, Line),
            Read = term(Term) ),
          error(Error, Context),
          unreadable(Error, Context, In, Read, Line)).

unreadable(syntax_error(Cause), stream(_, Line, _, _), _, unreadable(Cause), Line) :- !.
unreadable(_, _, In, unreadable(term_too_large_or_too_deep), Line) :- line_count(In, Line).

take(term(Term), Place, Ifs0, Ifs) :-
    subsumes_term((:- _), Term), Term = (:- Directive), nonvar(Directive),
    conditional(Directive, Place, Ifs0, Ifs), !.
take(_, _, Ifs, Ifs) :-
    is_skipping(Ifs), !.
take(unreadable(Cause), Place, Ifs, Ifs) :-
    remark("syntax", Place, Cause).
take(term(Term), Place, Ifs, Ifs) :-
    ( catch(store(Term, Place), error(_, _), fail) -> true ; remark("refused", Place, Term) ).

is_skipping([if(State, _) | _]) :- State \== reading.

conditional(if(Condition), Place, Ifs, [if(State, Place) | Ifs]) :-
    ( is_skipping(Ifs) -> State = done ; branch(Condition, Place, State) ).
conditional(elif(Condition), Place, [if(Before, Start) | Ifs], [if(State, Start) | Ifs]) :-
    ( Before == waiting -> branch(Condition, Place, State) ; State = done ).
conditional(else, Place, Ifs0, Ifs) :-
    conditional(elif(true), Place, Ifs0, Ifs).
conditional(endif, _, [_ | Ifs], Ifs).

branch(Condition, Place, State) :-
    catch(( holds(Condition) -> State = reading ; State = waiting ), _,
          ( remark("condition", Place, Condition), State = done )).

% A condition is interpreted here, because nothing has been vetted yet. An unknown one throws.
holds(Condition) :- var(Condition), !, throw(unknown).
holds(true) :- !.
holds(Condition) :- ( Condition == fail ; Condition == false ), !, fail.
holds((One, Other)) :- !, holds(One), holds(Other).
holds((One ; Other)) :- !, ( holds(One) ; holds(Other) ).
holds(\+ Condition) :- !, \+ holds(Condition).
holds(current_predicate(Name/Arity)) :- atom(Name), !,
    ( own(Name, Arity, _) ; current_predicate(system:Name/Arity) ).
holds(current_prolog_flag(Flag, Value)) :-
    atom(Flag), memberchk(Flag, [bounded, dialect, version, version_data]), !,
    current_prolog_flag(Flag, Value).
holds(exists_source(library(Library))) :- ground(Library), pure_library(Library), !.
holds(Test) :-
    functor(Test, Name, 2), memberchk(Name, [=, \=, ==, \==, <, >, =<, >=, =:=, =\=]), !,
    call(Test).
holds(Fact) :-
    functor(Fact, Name, Arity), own(Name, Arity, _), \+ task_rule(Name, Arity, _, _), !,
    statement(Name, Arity, clause(Fact)).
holds(_) :- throw(unknown).


                /* Clauses */

% Fails or raises an error if the term is neither a clause nor a directive.
store(Term, _) :- var(Term), !, fail.
store((:- Directive), Place) :- !, directive(Directive, Place).
store((?- Directive), Place) :- !, directive(Directive, Place).
store(Module:Clause, Place) :- Module == user, !, store(Clause, Place).
store((Head --> Body), Place) :- !,
    dcg_translate_rule((Head --> Body), Rule),
    store(Rule, Place).
store((Left => Body), Place) :- nonvar(Left), Left = (Head, Guard), !,
    store(?=>(Head, (Guard, !, Body)), Place).  % as SWI-Prolog's own loader translates a guard
store(Rule, Place) :-
    compound(Rule), compound_name_arguments(Rule, Neck, [Qualified, Body]),
    memberchk(Neck, [:-, =>, ?=>]), !,
    ( subsumes_term(user:_, Qualified) -> Qualified = user:Head ; Head = Qualified ),
    Clause =.. [Neck, Head, Body],
    (   store_clause(Head, Clause, Place, Name/Arity)
    ->  assertz(task_rule(Name, Arity, Head-Body, Place))
    ;   callable(Head)
    ).
store(Fact, Place) :-
    ( store_clause(Fact, Fact, Place, _) -> true ; callable(Fact) ).

store_clause(Head, Clause, Place, Name/Arity) :-
    callable(Head),
    functor(Head, Name, Arity),
    (   declare(Name/Arity, Place)
    ->  assertz(statement(Name, Arity, clause(Clause)))
    ;   remark("refused", Place, Name/Arity), fail
    ).

%!  declare(+Indicator, +Place) is semidet.
%   Make Name/Arity the task's own. Fails if it is reserved or is one of the ISO built-ins, which
%   SWI-Prolog lets no file redefine.
declare(Name/Arity, _) :-
    atom(Name), integer(Arity), own(Name, Arity, _), !.
declare(Name/Arity, Place) :-
    atom(Name), integer(Arity), \+ is_reserved(Name, Arity),
    catch(dynamic(task:Name/Arity), error(_, _), fail),
    assertz(own(Name, Arity, Place)).

% The compiler gives these names a meaning whatever the task defines, or SWI-Prolog calls them.
is_reserved(Name, _) :- sub_atom(Name, 0, _, _, $).
is_reserved(Name, _) :- memberchk(Name, [call, term_expansion, goal_expansion]).
is_reserved(Name, Arity) :-
    memberchk(Name/Arity, [(:)/2, (:-)/1, (:-)/2, (=>)/2, (?=>)/2, (@)/2, ('|')/2, (*->)/2, (^)/2]).

%!  is_defined_by_swipl(+Indicator) is semidet.
%   SWI-Prolog has Name/Arity built in, or would load it from a library for this task.
is_defined_by_swipl(Name/Arity) :-
    functor(Head, Name, Arity),
    (   current_predicate(system:Name/Arity)
    ;   predicate_property(task:Head, autoload(_))
    ;   is_imported(Library), library_module(Library, Module),
        module_property(Module, exports(Exports)), memberchk(Name/Arity, Exports)
    ), !.


                /* Directives */

% A declaration takes effect at once. Any other directive is stored, and must pass vetting.
directive(Goal, Place) :-
    nonvar(Goal), catch(declaration(Goal, Place), error(_, _), fail), !.
directive(Goal, Place) :-
    subsumes_term(initialization(_), Goal), !, Goal = initialization(Later),
    assertz(statement([], 0, initialization(Later, Place))).
directive(Goal, Place) :-
    assertz(statement([], 0, directive(Goal, Place))).

declaration((One, Other), Place) :-
    nonvar(One), declaration(One, Place), directive(Other, Place).
declaration(style_check(_), _).
declaration(meta_predicate(_), _).  % the task is all in one module, where it changes nothing
declaration(encoding(Encoding), _) :- Encoding == utf8.
declaration(discontiguous(Names), Place) :- each(Names, declare_named, Place).
declaration(multifile(Names), Place) :- each(Names, declare_named, Place).
declaration(dynamic(Names), Place) :- each(Names, declare_named, Place).
declaration(table(Names), Place) :- each(Names, declare_table, Place).
declaration(op(Priority, Type, Names), Place) :- each(Names, declare_op(Priority, Type), Place).
declaration(set_prolog_flag(Flag, Quotes), _) :-
    Flag == double_quotes, atom(Quotes), memberchk(Quotes, [atom, chars, codes, string]),
    retractall(double_quotes(_)), assertz(double_quotes(Quotes)).
declaration(use_module(library(Library)), _) :-
    ground(Library), pure_library(Library),
    load_library(Library),
    use_module(task:library(Library), [op(_, _, _)]),  % vetting imports each predicate
    assertz(is_imported(Library)).
declaration(use_module(Source, _), Place) :- declaration(use_module(Source), Place).
declaration(ensure_loaded(Source), Place) :- declaration(use_module(Source), Place).

% Apply Action to each item of a list or a conjunction.
each(Items, _, _) :- var(Items), !, fail.
each([], _, _) :- !.
each(Items, Action, Place) :-
    ( Items = [One | Others] ; Items = (One, Others) ), !,
    each(One, Action, Place), each(Others, Action, Place).
each(Items as Option, Action, Place) :- !,  % these change the speed, and not the answers
    atom(Option), memberchk(Option, [variant, subsumptive, shared, private]),
    each(Items, Action, Place).
each(Item, Action, Place) :- call(Action, Item, Place).

declare_op(Priority, Type, Name, _) :- atom(Name), op(Priority, Type, task:Name).

declare_named(Named, Place) :- indicator(Named, Indicator), declare(Indicator, Place).

indicator(Name/Arity, Name/Arity).
indicator(Name//Shown, Name/Arity) :- integer(Shown), Arity is Shown + 2.

declare_table(Named, Place) :-
    indicator(Named, Indicator), !,
    declare(Indicator, Place), table(task:Indicator), assertz(is_tabled(Indicator)).
declare_table(Template, Place) :-
    compound(Template), compound_name_arguments(Template, Name, Modes),
    length(Modes, Arity), functor(Head, Name, Arity),
    mode_goals(Modes, Goals), declare(Name/Arity, Place),
    assertz(task_rule(Name, Arity, Head-Goals, Place)),
    table(task:Template), assertz(is_tabled(Name/Arity)).

% The goals with which mode-directed tabling combines two answers.
mode_goals([], true).
mode_goals([Mode | Modes], (Goal, Goals)) :- mode_goal(Mode, Goal), !, mode_goals(Modes, Goals).

mode_goal(Mode, true) :- ( var(Mode) ; memberchk(Mode, [index, +, -, first, last, min, max, sum]) ).
mode_goal(lattice(Named), Goal) :- combiner(Named, 3, Goal).
mode_goal(po(Named), Goal) :- combiner(Named, 2, Goal).

combiner(Named, Arity, Goal) :-
    ground(Named), ( Named = Name/Arity ; Named = Name ), atom(Name), functor(Goal, Name, Arity).


                /* Libraries */

%!  load_library(+Library) is det.
%   Load a pure library. It would autoload the libraries that it is built on when it first calls
%   them, but by then the process can open no file, so they are loaded now.
load_library(system) :- !.
load_library(Library) :-
    use_module(library(Library), []),
    resolve_autoloads.

% A library declares most of what it autoloads, but takes the four commonest libraries for granted.
resolve_autoloads :-
    module_property(Module, class(library)), \+ is_resolved(Module), !,
    assertz(is_resolved(Module)),
    forall(( current_predicate(Module:'$autoload'/3),
             Module:'$autoload'(library(Needed), _, Imports), pure_library(Needed) ),
           import_now(Imports, Module:library(Needed))),
    use_module(Module:[library(apply), library(error), library(lists), library(pairs)]),
    resolve_autoloads.
resolve_autoloads.

import_now(import(Predicates), Source) :- !, use_module(Source, Predicates).
import_now(_, Source) :- use_module(Source).

library_module(Library, Module) :-
    absolute_file_name(library(Library), File, [file_type(prolog), access(read)]),
    module_property(Module, file(File)), !.
