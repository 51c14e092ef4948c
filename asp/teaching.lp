% A smallest teaching set: the fewest examples that still rule out each of some hypotheses.
% The caller adds another hypothesis whenever the chosen examples let in one that is no member.

#defined wrong/2.   % wrong(Hypothesis, Example): the hypothesis gets the example wrong
#defined needed/1.  % needed(Mistakes): so many mistakes rule a hypothesis out

{ taught(Example) } :- wrong(_, Example).

:- wrong(Hypothesis, _), needed(Mistakes),
   #count { Example : taught(Example), wrong(Hypothesis, Example) } < Mistakes.

#minimize { 1, Example : taught(Example) }.

#show taught/1.
