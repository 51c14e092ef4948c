% The program that SWI-Prolog runs for pyconcept/logic/prolog/swipl.py. It answers requests about
% one task's background knowledge, which reading.pl stores and vetting.pl checks.
%
% A request is a Prolog term on standard input. Its reply is one line of JSON: the answer, the sizes
% of the terms that were newly numbered, and the inferences that the request took. Ground terms
% travel as numbers, so that a long list costs Python no more than an atom does.

:- module(server, [serve/0]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(terms), [term_size/2]).
:- use_module(reading).
:- use_module(vetting).

:- dynamic numbered/3.      % numbered(Number, Hash, Term)
:- dynamic unsent_size/1.   % the size of a term that was numbered during this request
:- dynamic to_run/2.        % to_run(Goal, Place): a directive that has passed vetting
:- dynamic learned/3.       % learned(Rule, Variables, Head), with the body of that learned rule
:- dynamic added/1.         % added(Reference): a clause of the learned program
:- dynamic raised/0.        % a background relation raised an error during this request
:- dynamic needs_tables/0.  % the learned program did not end without tabling
:- table tabled/1.

% Printing a message can call a goal that is named in it, and a task can throw any term.
:- multifile user:message_hook/3.
user:message_hook(_, _, _).


                /* Requests and replies */

serve :-
    set_prolog_flag(quasi_quotations, false),  % reading one would call its parser
    current_input(In), set_stream(In, encoding(utf8)),
    open_string("", Empty), set_stream(Empty, alias(user_input)),  % keeps the debugger from In
    current_output(Out), set_stream(Out, buffer(full)),
    open_null_stream(Null), set_stream(Null, alias(user_output)), set_output(Null),
    (   current_prolog_flag(threads, true)
    ->  thread_create(pass_on_requests(In), _, [detached(true)]),
        Next = thread_get_message(Request)
    ;   Next = read_request(In, Request)
    ),
    repeat,
    once(Next), reply(Request, Out),
    fail.

% The input ends when Python does. On Linux the kernel then ends this process. Elsewhere a thread of
% its own reads the requests, so that it sees the end even while the task is in an endless loop.
read_request(In, Request) :-
    read_term(In, Request, [module(server)]),
    ( Request == end_of_file -> halt(0) ; true ).

pass_on_requests(In) :-
    repeat,
    catch(read_request(In, Request), error(_, _), halt(1)), thread_send_message(main, Request),
    fail.

reply(Request, Out) :-
    statistics(inferences, Before),
    ( answer(Request, Answer) -> true ; halt(1) ),
    statistics(inferences, After),
    findall(Size, retract(unsent_size(Size)), Sizes),
    Inferences is After - Before,
    write(Out, [Answer, Sizes, Inferences]), nl(Out), flush_output(Out).

% These three answer with remarks. Python takes away the right to open files before it sends `load`,
% and until then none of the task's code has been compiled.
answer(read(Texts), Remarks) :-
    read_task(Texts), vet_directives, remarks_as_json(Remarks).
answer(vet(Name, Arity), Remarks) :-
    vet_relation(Name/Arity), remarks_as_json(Remarks).
answer(load(Limit), Remarks) :-
    load_task(Limit), remarks_as_json(Remarks).

% From ground terms to their numbers, and back.
answer(number(Terms), Numbers) :-
    maplist(number_of, Terms, Numbers).
answer(terms(Numbers, Depth), Trees) :-
    maplist(term_of, Numbers, Terms), maplist(term_as_json(Depth), Terms, Trees).

% All the tuples of a relation, or null unless it has only ground facts.
answer(facts(Name, Arity), Rows) :-
    functor(Goal, Name, Arity), Goal =.. [_ | Arguments],
    (   own(Name, Arity, _), \+ task_rule(Name, Arity, _, _), forall(task:Goal, ground(Goal))
    ->  findall(Row, (task:Goal, maplist(number_of, Arguments, Row)), Rows)
    ;   Rows = null
    ).

% Leave a relation only its ground facts, if it has both those and other clauses. Say whether it did.
answer(drop_rules(Name, Arity), Dropped) :-
    functor(Goal, Name, Arity),
    (   own(Name, Arity, _), \+ \+ ( clause(task:Goal, true), ground(Goal) ),
        findall(Rule, (clause(task:Goal, Body, Rule), \+ (Body == true, ground(Goal))), Rules),
        Rules \== []
    ->  maplist(erase, Rules), Dropped = true
    ;   Dropped = false
    ).

% For each of Calls, which has values for the variables Inputs, the values of Outputs.
answer(call(Name, Arguments, Inputs, Outputs, Limit, Calls), Answers) :-
    Goal =.. [Name | Arguments],
    findall(Rows, ( member(Call, Calls), maplist(term_of, Call, Inputs),
                    solutions(Outputs, task:Goal, Limit, Rows) ), Answers).

% Replace the learned program.
answer(program(Rules), null) :-
    forall(retract(added(Reference)), erase(Reference)), retractall(needs_tables),
    forall(member(Rule, Rules), (assertz(Rule, Reference), assertz(added(Reference)))).

% What each of the learned Rules derives for one example, and whether the background raised.
answer(derive(Wanted, Rules, Name, Arguments, Limit), [Raised, Found]) :-
    abolish_module_tables(server),
    Head =.. [Name | Arguments],
    findall(Rows, (member(Rule, Rules), derivations(Wanted, Rule, Head, Limit, Rows)), Found),
    ( retract(raised) -> Raised = true ; Raised = false ).


                /* Loading the task */

vet_directives :-
    forall(( statement([], 0, Directive), arg(1, Directive, Goal), arg(2, Directive, Place) ),
           (   vet_directive(Goal, Place)
           ->  assertz(to_run(Goal, Place))
           ;   remark("directive", Place, Goal)
           )).

% Compile the clauses and run the directives that have passed, in the order of the text.
load_task(Limit) :-
    forall(retract(statement(Name, Arity, Statement)), load(Statement, Name/Arity, Limit)),
    forall(retract(to_run(Goal, Place)), run_directive(Goal, Place, Limit)).

load(clause(Clause), Name/Arity, _) :-
    (   has_passed(Name, Arity)
    ->  catch(assertz(task:Clause), error(_, _),
              ( own(Name, Arity, Place), remark("refused", Place, Name/Arity) ))
    ;   true
    ).
load(directive(Goal, Place), _, Limit) :-
    (   clause(to_run(Passed, Place), true, Reference), Passed =@= Goal
    ->  erase(Reference), run_directive(Goal, Place, Limit)
    ;   true
    ).
load(initialization(_, _), _, _).  % it stays in to_run/2 until all the clauses are there

run_directive(Goal, Place, Limit) :-
    (   catch(call_with_inference_limit(task:Goal, Limit, Outcome), _, fail),
        Outcome \== inference_limit_exceeded
    ->  true
    ;   remark("failed", Place, Goal)
    ).


                /* Running the background and the learned program */

% All the solutions as rows of numbers, or null if the goal raises an error, takes more than Limit
% inferences or leaves a variable unbound.
solutions(Template, Goal, Limit, Rows) :-
    catch(call_with_inference_limit(findall(Template, Goal, Found), Limit, Outcome), _, fail),
    Outcome \== inference_limit_exceeded,
    ground(Found), acyclic_term(Found), !,
    maplist(maplist(number_of), Found, Rows).
solutions(_, _, _, null).

% A learned program is run as its export would be: from left to right, and tabled. Its rules call
% derived/1 for a learned relation, and background/1 for any other.
derived(Head) :- ( needs_tables -> tabled(Head) ; learned(_, _, Head) ).
tabled(Head) :- learned(_, _, Head).
background(Goal) :- catch(task:Goal, error(Error, _), take_as_false(Error)).

take_as_false(resource_error(What)) :- throw(resource_error(What)).  % as if it had not ended
take_as_false(_) :- \+ raised, assertz(raised), fail.

% With `truth`, Rows has one empty row if the rule derives the ground Head. A search for all proofs
% without tables is tried first: if it ends, it would end with tables too, and it is much quicker.
derivations(truth, Rule, Head, Limit, Rows) :-
    \+ needs_tables, ShortLimit is Limit // 20,
    (   solutions([], learned(Rule, _, Head), ShortLimit, Proofs), Proofs \== null
    ->  !, sort(Proofs, Rows)
    ;   assertz(needs_tables), fail
    ).
derivations(truth, Rule, Head, Limit, Rows) :-
    solutions([], once(learned(Rule, _, Head)), Limit, Rows).
% With `values`, each row has the arguments of Head and then the values of the rule's variables.
derivations(values, Rule, Head, Limit, Rows) :-
    ( needs_tables -> true ; assertz(needs_tables) ),
    Goal = learned(Rule, Variables, Head), Head =.. [_ | Arguments],
    ( ground(Head) -> Asked = once(Goal) ; Asked = Goal ),
    solutions(Row, (Asked, maplist(shown, Variables, Values), append(Arguments, Values, Row)),
              Limit, Rows).

shown(Value, Shown) :- ( ground(Value) -> Shown = Value ; Shown = '_' ).


                /* Terms as numbers and as JSON */

number_of(Term, Number) :-
    term_hash(Term, Hash),
    (   numbered(Number, Hash, Known), Known == Term
    ->  true
    ;   flag(terms, Number, Number + 1), term_size(Term, Size),
        assertz(numbered(Number, Hash, Term)), assertz(unsent_size(Size))
    ).

term_of(Number, Term) :- numbered(Number, _, Term), !.

% A number stands for itself. Other terms are [0, Items] or [0, Items, Tail] for a list, [1, Text]
% for a string and [2, Name, Arguments] for the rest. What lies below Depth levels is null.
term_as_json(Depth, _, null) :- Depth < 0, !.
term_as_json(_, Term, Term) :- integer(Term), msb(abs(Term) + 1) < 10000, !.  % Python's limit
term_as_json(_, Term, Term) :- float(Term), abs(Term) < inf, !.
term_as_json(_, Term, [1, Text]) :- string(Term), !, as_json(Term, Text).
term_as_json(Depth, Term, [0, Trees | TailTrees]) :-
    ( Term == [] ; Term = [_ | _] ), !,
    items_and_tail(Term, Items, Tails), Below is Depth - 1,
    maplist(term_as_json(Below), Items, Trees), maplist(term_as_json(Below), Tails, TailTrees).
term_as_json(Depth, Term, [2, Text, Trees]) :-
    ( compound(Term) -> compound_name_arguments(Term, Name, Parts) ; Name = Term, Parts = [] ),
    format(string(Written), "~w", [Name]), as_json(Written, Text),
    Below is Depth - 1, maplist(term_as_json(Below), Parts, Trees).

items_and_tail([], [], []) :- !.
items_and_tail([Item | Rest], [Item | Items], Tails) :- !, items_and_tail(Rest, Items, Tails).
items_and_tail(Tail, [], [Tail]).

remarks_as_json(Json) :- take_remarks(Remarks), as_json(Remarks, Json).

% Text travels as its code points, which need no escapes.
as_json(Text, Codes) :- string(Text), !, string_codes(Text, Codes).
as_json(Items, Json) :- is_list(Items), !, maplist(as_json, Items, Json).
as_json(Number, Number).
