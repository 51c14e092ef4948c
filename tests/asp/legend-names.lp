% load: legend.lp hypothesis.lp
% A chosen condition is shown with its label.
choice(1, sky). label(1, "Sunny").
% model:
% model: chosen(1) "Sunny"
