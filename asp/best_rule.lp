% The best rule for one class, among those that reach a bar.
% Load with programs that choose a rule and say which examples it excludes.
% "Scores at least the bar" is linear in the rows covered, for every built-in measure.

#defined right/2.         % right(Example, Rows): the weight of its rows of the class
#defined wrong/2.         % wrong(Example, Rows): the same for the other classes
#defined rows/2.          % rows(Example, Rows): how many rows it stands for, whatever their weight
#defined gain/2.          % gain(Example, Weight): what covering it adds, on the scale of the bar
#defined bar/1.           % bar(Gain)
#defined min_right/1.     % min_right(Rows)
#defined min_coverage/1.  % min_coverage(Rows)
#defined beaten/2.        % beaten(Right, Wrong): a record that is known not to do better
#defined taken/1.         % taken(Rule): a better rule, already listed
#defined taken_covers/2.  % taken_covers(Rule, Example)
#defined earlier/2.       % earlier(Rule, Rows): a rule that it must be distinct from, and its rows
#defined shares/3.        % shares(Rule, Example, Rows): how many of the example's rows that covers

covered(Example) :- example(Example), not excluded(Example).

% The rule reaches the bar, and covers enough.
:- bar(Bar), #sum { Weight, Example : covered(Example), gain(Example, Weight) } < Bar.
:- min_right(Least), #sum { Rows, Example : covered(Example), right(Example, Rows) } < Least.
:- min_coverage(Least), #sum { Rows, Example : covered(Example), rows(Example, Rows) } < Least.

% It gets more right, or fewer wrong, than each beaten record.
:- beaten(Right, Wrong),
   #sum { Rows, Example : covered(Example), right(Example, Rows) } <= Right,
   #sum { Rows, Example : covered(Example), wrong(Example, Rows) } >= Wrong.

% It does not cover the same rows as a rule already listed.
differs(Rule) :- taken(Rule), covered(Example), not taken_covers(Rule, Example).
differs(Rule) :- taken_covers(Rule, Example), excluded(Example).
:- taken(Rule), not differs(Rule).

% Of the rows that it or an earlier rule covers, at most half are covered by both (Jaccard's index).
% That is, three times the shared rows are at most its own rows plus the other's.
:- earlier(Rule, Theirs),
   #sum { 3 * Rows, Example, shared : covered(Example), shares(Rule, Example, Rows);
          -Rows, Example, own : covered(Example), rows(Example, Rows) } > Theirs.

% The highest gain wins. Ties go to more rows right, fewer wrong, fewer conditions, earlier columns.
#maximize { Weight@4, Example : covered(Example), gain(Example, Weight) }.
#maximize { Rows@3, Example : covered(Example), right(Example, Rows) }.
#minimize { Rows@2, Example : covered(Example), wrong(Example, Rows) }.
#minimize { 1@1, Slot : filled(Slot) }.
#maximize { 1@-Slot : filled(Slot) }.
