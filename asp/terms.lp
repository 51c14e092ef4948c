% Consistent disjunctions with no term to spare.
% Terms that cover the same positives are one pattern.
% No pattern covers a negative, and two terms of one pattern would leave one to spare.

#defined pattern/1.    % pattern(Pattern)
#defined positive/1.   % positive(Example)
#defined covers/2.     % covers(Pattern, Example)
#defined max_terms/1.  % max_terms(Limit)

{ term(Pattern) } :- pattern(Pattern).
:- max_terms(Limit), #count { Pattern : term(Pattern) } > Limit.

% Every positive is covered.
:- positive(Example), not term(Pattern) : covers(Pattern, Example).

% Every term covers a positive that no other does.
shared(Example) :-
    positive(Example), #count { Pattern : term(Pattern), covers(Pattern, Example) } > 1.
:- term(Pattern), shared(Example) : covers(Pattern, Example).

#show term/1.
