% load: consistent.lp
% A breach takes more mistakes than its number.
{ excluded(a; b) }.
#show excluded/1.
breach(0, 1). positives(0, a, 1). negatives(0, b, 1).
% model: excluded(a)
