% load: teaching.lp
% Example 2 alone rules out two of the three hypotheses.
wrong(a, 1). wrong(a, 2). wrong(b, 2). wrong(b, 3). wrong(c, 4).
needed(1).
% model: taught(2) taught(4)
