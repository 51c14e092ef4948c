% load: consistent.lp
% Each positive is covered, and each negative excluded.
{ excluded(a; b) }.
#show excluded/1.
positive(a). negative(b).
% model: excluded(b)
