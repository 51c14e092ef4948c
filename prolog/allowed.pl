% The allow-list: every predicate of SWI-Prolog that a task may call. vetting.pl refuses all others.
%
% A predicate belongs here only if it computes with terms and does nothing else. It must not call
% a goal that it finds in an option, an attribute or a message, and must not change a term in
% place, since that could change a goal after it was vetted. test_prolog_allow_list.py tries each
% one. Python reads the names in this file too, to know which relations need no definition.

:- module(allowed, [allowed/4, pure_library/1, needs_import/1]).

%!  allowed(+Name, +Arity, -Library, -Kinds) is nondet.
%   Name/Arity is on the allow-list. Library defines it, or is `system` for a built-in.
%   Kinds has the kind of each argument, or is [] if they are all data.
allowed(Name, Arity, Library, []) :-
    takes_data(Library, Predicates),
    memberchk(Name/Arity, Predicates).
allowed(Name, Arity, Library, Kinds) :-
    Arity > 0,
    functor(Template, Name, Arity),
    takes_more(Library, Templates),
    memberchk(Template, Templates),
    Template =.. [_ | Kinds].

%!  pure_library(+Library) is semidet.
%   The library has predicates on the allow-list, or is one that such a library is built on.
pure_library(Library) :-
    Library \== system,
    ( takes_data(Library, _) ; takes_more(Library, _) ; Library == nb_set ), !.

%!  needs_import(?Library) is nondet.
%   SWI-Prolog does not autoload the library, so a task has it only after use_module/1.
needs_import(clpb).
needs_import(clpfd).
needs_import(dcg/basics).

%!  takes_more(?Library, ?Templates) is nondet.
%   The predicates with an argument that vetting must look into. The kinds of argument are:
%
%     ?        data
%     0..7     a goal that is called with so many more arguments
%     grammar  the body of a grammar rule
%     fact     a fact of the task's own, to add or remove
%     format   the text of a format, which may not call a goal
%     sink     an atom, a string or a list to write to, or a stream that goes nowhere
%
%   Control constructs, call/N and lambdas are part of the syntax, and are in vetting.pl.
takes_more(system,
    [ not(0), once(0), ignore(0), forall(0,0), catch(0,?,0), tnot(0),
      findall(?,0,?), findall(?,0,?,?), findnsols(?,?,0,?), bagof(?,0,?), setof(?,0,?),
      call_with_depth_limit(0,?,?), call_with_inference_limit(0,?,?), freeze(?,0),
      phrase(grammar,?), phrase(grammar,?,?),
      assert(fact), asserta(fact), assertz(fact), retract(fact), retractall(fact),
      format(format), format(format,?), format(sink,format,?), with_output_to(sink,0) ]).
takes_more(aggregate,
    [ aggregate(?,0,?), aggregate(?,?,0,?), aggregate_all(?,0,?), aggregate_all(?,?,0,?),
      foreach(0,0) ]).
takes_more(apply,
    [ maplist(1,?), maplist(2,?,?), maplist(3,?,?,?), maplist(4,?,?,?,?), convlist(2,?,?),
      include(1,?,?), exclude(1,?,?), partition(1,?,?,?), partition(2,?,?,?,?),
      foldl(3,?,?,?), foldl(4,?,?,?,?), foldl(5,?,?,?,?,?), foldl(6,?,?,?,?,?,?),
      scanl(3,?,?,?), scanl(4,?,?,?,?), scanl(5,?,?,?,?,?), scanl(6,?,?,?,?,?,?) ]).
takes_more(assoc, [map_assoc(1,?), map_assoc(2,?,?)]).
takes_more(backcomp, [checklist(1,?), sublist(1,?,?)]).
takes_more(lists, [max_member(2,?,?), min_member(2,?,?)]).
takes_more(pairs, [map_list_to_pairs(2,?,?)]).
takes_more(rbtrees, [rb_apply(?,?,2,?), rb_fold(3,?,?,?), rb_map(?,1), rb_map(?,2,?)]).
takes_more(solution_sequences,
    [ call_nth(0,?), distinct(0), distinct(?,0), group_by(?,?,0,?), limit(?,0), offset(?,0),
      order_by(?,0) ]).
takes_more(sort, [predsort(3,?,?)]).
takes_more(terms, [mapargs(2,?,?), mapsubterms(2,?,?), foldsubterms(3,?,?,?)]).
takes_more(when, [when(?,0)]).

%!  takes_data(?Library, ?Predicates) is nondet.
%   The predicates that treat every argument as data.
takes_data(system,
    [ % Control
      true/0, fail/0, false/0, (!)/0, repeat/0, throw/1,
      % Unification and order
      (=)/2, (\=)/2, (==)/2, (\==)/2, (@<)/2, (@>)/2, (@=<)/2, (@>=)/2, (=@=)/2, (\=@=)/2, (?=)/2,
      compare/3, unify_with_occurs_check/2, subsumes_term/2, unifiable/3, same_term/2,
      % Types
      var/1, nonvar/1, atom/1, number/1, atomic/1, compound/1, callable/1, is_list/1, string/1,
      integer/1, float/1, rational/1, rational/3, ground/1, cyclic_term/1, acyclic_term/1,
      % Arithmetic
      (is)/2, (<)/2, (>)/2, (=<)/2, (>=)/2, (=:=)/2, (=\=)/2, succ/2, plus/3, between/3, divmod/4,
      nth_integer_root_and_remainder/4,
      % Terms
      functor/3, arg/3, (=..)/2, compound_name_arity/3, compound_name_arguments/3, copy_term/2,
      copy_term_nat/2, duplicate_term/2, term_variables/2, term_variables/3, numbervars/3,
      term_hash/2,
      % Lists
      length/2, memberchk/2, msort/2, sort/2, sort/4, keysort/2,
      % Atoms and strings
      name/2, atom_codes/2, atom_chars/2, atom_length/2, atom_number/2, atom_string/2,
      atom_concat/3, atomic_concat/3, atomic_list_concat/2, atomic_list_concat/3, sub_atom/5,
      sub_atom_icasechk/3, char_code/2, char_type/2, code_type/2, upcase_atom/2, downcase_atom/2,
      number_codes/2, number_chars/2, number_string/2, string_chars/2, string_codes/2,
      string_code/3, string_concat/3, string_length/2, string_lower/2, string_upper/2,
      sub_string/5, split_string/4, text_to_string/2, atomics_to_string/2,
      atomics_to_string/3, term_to_atom/2, term_string/2, atom_to_term/3,
      % Output, which goes nowhere unless with_output_to/2 collects it
      write/1, writeln/1, writeq/1, write_canonical/1, nl/0, tab/1, put_char/1, flush_output/0 ]).
takes_data(assoc,
    [ assoc_to_keys/2, assoc_to_list/2, assoc_to_values/2, del_assoc/4, del_max_assoc/4,
      del_min_assoc/4, empty_assoc/1, gen_assoc/3, get_assoc/3, get_assoc/5, is_assoc/1,
      list_to_assoc/2, max_assoc/3, min_assoc/3, ord_list_to_assoc/2, put_assoc/4 ]).
takes_data(backcomp,
    [ concat/3, concat_atom/2, concat_atom/3, string_to_atom/2, string_to_list/2, sumlist/2 ]).
takes_data(clpb, [labeling/1, sat/1, sat_count/2, taut/2, weighted_maximum/3]).
takes_data(clpfd,
    [ (#=)/2, (#\=)/2, (#<)/2, (#>)/2, (#=<)/2, (#>=)/2, (#\)/1, (#\)/2, (#/\)/2, (#\/)/2,
      (#==>)/2, (#<==)/2, (#<==>)/2, (in)/2, (ins)/2, all_different/1, all_distinct/1, chain/2,
      circuit/1, element/3, fd_dom/2, fd_inf/2, fd_size/2, fd_sup/2, fd_var/1,
      global_cardinality/2, indomain/1, label/1, labeling/2, lex_chain/1, scalar_product/4, sum/3,
      transpose/2, tuples_in/2, zcompare/3 ]).
takes_data(ctypes,
    [ is_alnum/1, is_alpha/1, is_digit/1, is_lower/1, is_punct/1, is_space/1, is_upper/1,
      to_lower/2, to_upper/2 ]).
takes_data(dcg/basics,
    [ alpha_to_lower/3, atom/3, blank/2, blanks/2, blanks_to_nl/2, digit/3, digits/3, eol/2, eos/2,
      float/3, integer/3, nonblank/3, nonblanks/3, number/3, remainder/3, string/3,
      string_without/4, white/2, whites/2, xdigit/3, xdigits/3, xinteger/3 ]).
takes_data(dif, [dif/2]).
takes_data(error,
    [ domain_error/2, existence_error/2, instantiation_error/1, is_of_type/2, must_be/2,
      type_error/2 ]).
takes_data(heaps,
    [ add_to_heap/4, delete_from_heap/4, empty_heap/1, get_from_heap/4, heap_size/2,
      heap_to_list/2, is_heap/1, list_to_heap/2, merge_heaps/3, min_of_heap/3, singleton_heap/3 ]).
takes_data(lists,
    [ append/2, append/3, clumped/2, delete/3, flatten/2, intersection/3, is_set/1, last/2,
      list_to_set/2, max_list/2, max_member/2, member/2, min_list/2, min_member/2, nextto/3,
      nth0/3, nth0/4, nth1/3, nth1/4, numlist/3, permutation/2, prefix/2, proper_length/2,
      reverse/2, same_length/2, select/3, select/4, selectchk/3, selectchk/4, subset/2,
      subtract/3, sum_list/2, union/3 ]).
takes_data(occurs,
    [ contains_term/2, contains_var/2, free_of_term/2, free_of_var/2, occurrences_of_term/3,
      occurrences_of_var/3, sub_term/2, sub_var/2 ]).
takes_data(option, [option/2, option/3, select_option/3, select_option/4]).
takes_data(ordsets,
    [ is_ordset/1, list_to_ord_set/2, ord_add_element/3, ord_del_element/3, ord_disjoint/2,
      ord_empty/1, ord_intersect/2, ord_intersect/3, ord_intersection/2, ord_intersection/3,
      ord_intersection/4, ord_memberchk/2, ord_selectchk/3, ord_seteq/2, ord_subset/2,
      ord_subtract/3, ord_symdiff/3, ord_union/2, ord_union/3, ord_union/4 ]).
takes_data(pairs,
    [ group_pairs_by_key/2, pairs_keys/2, pairs_keys_values/3, pairs_values/2,
      transpose_pairs/2 ]).
takes_data(quintus,
    [ abs/2, acos/2, asin/2, atan/2, ceiling/2, cos/2, floor/2, log/2, otherwise/0, pow/3, round/2,
      sign/2, sin/2, sqrt/2, tan/2 ]).
takes_data(rbtrees,
    [ is_rbtree/1, list_to_rbtree/2, ord_list_to_rbtree/2, rb_del_max/4, rb_del_min/4, rb_delete/3,
      rb_delete/4, rb_empty/1, rb_in/3, rb_insert/4, rb_insert_new/4, rb_keys/2, rb_lookup/3,
      rb_max/3, rb_min/3, rb_new/1, rb_next/4, rb_previous/4, rb_size/2, rb_update/4, rb_update/5,
      rb_visit/2 ]).
takes_data(terms, [subsumes_chk/2, term_size/2, variant/2]).
takes_data(ugraphs,
    [ add_edges/3, add_vertices/3, complement/2, compose/3, del_edges/3, del_vertices/3, edges/2,
      neighbors/3, neighbours/3, reachable/3, top_sort/2, transitive_closure/2,
      transpose_ugraph/2, ugraph_union/3, vertices/2, vertices_edges_to_ugraph/3 ]).
takes_data(yall, [is_lambda/1]).
