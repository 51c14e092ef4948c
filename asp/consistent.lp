% The version space: hypotheses that fit the examples. Load with programs that define excluded/1:
% hypothesis.lp and coverage.lp for a table, or those of a clause.

#defined positive/1.   % positive(Example): it must be covered
#defined negative/1.   % negative(Example): it must be excluded
#defined tolerance/2.  % tolerance(Batch, Errors): this many mistakes are allowed on a batch
#defined breach/2.     % breach(Batch, Errors): more than this many are wanted, to compare spaces
#defined positives/3.  % positives(Batch, Example, Rows)
#defined negatives/3.  % negatives(Batch, Example, Rows)

:- positive(Example), excluded(Example).
:- negative(Example), not excluded(Example).

% A mistake is a positive row that is excluded, or a negative one that is not.
mistakes(Batch, Example, positive, Rows) :- positives(Batch, Example, Rows), excluded(Example).
mistakes(Batch, Example, negative, Rows) :- negatives(Batch, Example, Rows), not excluded(Example).

:- tolerance(Batch, Errors),
   #sum { Rows, Example, Sign : mistakes(Batch, Example, Sign, Rows) } > Errors.
:- breach(Batch, Errors),
   #sum { Rows, Example, Sign : mistakes(Batch, Example, Sign, Rows) } <= Errors.
