% load: bias.lp vocabulary.lp
% X = 5 is forbidden only with both of its bounds, and the sky is required.
{ chosen(1..3) }.
states(1, x, ">=", 5). states(2, x, "<=", 5). states(3, sky, "=", sunny).
forbidden(five). piece(five, (low; high)).
means(five, low, 1). means(five, high, 2).
required(weather). names(weather, sky).
#show chosen/1.
% model: chosen(3)
% model: chosen(1) chosen(3)
% model: chosen(2) chosen(3)
