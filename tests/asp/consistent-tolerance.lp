% load: consistent.lp
% Mistakes are counted in rows: one is allowed, and the positive stands for two.
{ excluded(a; b) }.
#show excluded/1.
tolerance(0, 1). positives(0, a, 2). negatives(0, b, 1).
% model:
% model: excluded(b)
