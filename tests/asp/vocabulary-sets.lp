% load: vocabulary.lp
% A set is worded by the values that it keeps, and as "=" when that is one.
{ chosen(1) }. chosen(2). drops(1, sky, a). drops(2, sky, b). value(sky, (a; b; c)).
#show condition/3. #show uses/1.
% model: uses(sky) condition(sky,"=",c)
% model: uses(sky) condition(sky,"in",a) condition(sky,"in",c)
