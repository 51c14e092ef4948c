% load: bias.lp vocabulary.lp
% A forbidden set rules out just its own values: here, what is left when a is dropped.
{ chosen(1..2) }. drops(1, sky, a). drops(2, sky, b). value(sky, (a; b; c)).
forbidden(set). piece(set, 0). keeps(set, sky, (b; c)).
#show chosen/1.
% model:
% model: chosen(2)
% model: chosen(1) chosen(2)
