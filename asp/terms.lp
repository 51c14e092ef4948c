% A member of a space of rule sets: an irredundant set of terms that makes few mistakes.
% On a table, the candidates are the hypotheses that hypothesis.lp, the bias and an extension allow,
% and coverage.lp says what each covers. On relations, clause.lp and clause_coverage.lp do that.
% Rows that the same candidates cover are one example.

#defined candidate/1.     % candidate(Term)
#defined covers/2.        % covers(Term, Example)
#defined positives/2.     % positives(Example, Rows)
#defined negatives/2.     % negatives(Example, Rows)
#defined max_terms/1.     % max_terms(Limit)
#defined max_mistakes/1.  % max_mistakes(Limit)

% Any candidates may be its terms, up to the limit. There may be none.
{ term(Term) } :- candidate(Term).
:- max_terms(Limit), #count { Term : term(Term) } > Limit.

% It covers what any of its terms covers.
covered(Example) :- term(Term), covers(Term, Example).

% Every term covers a positive that no other does.
shared(Example) :- positives(Example, _), #count { Term : term(Term), covers(Term, Example) } > 1.
:- term(Term), shared(Example) : covers(Term, Example), positives(Example, _).

% A mistake is a positive row that is not covered, or a negative one that is.
mistakes(Example, positive, Rows) :- positives(Example, Rows), not covered(Example).
mistakes(Example, negative, Rows) :- negatives(Example, Rows), covered(Example).
:- max_mistakes(Limit), #sum { Rows, Example, Sign : mistakes(Example, Sign, Rows) } > Limit.

% With no limit given, the question is which set makes the fewest.
#minimize { Rows, Example, Sign : mistakes(Example, Sign, Rows), not max_mistakes(_) }.

#show term/1.
#show mistakes/3.
