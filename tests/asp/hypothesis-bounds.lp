% load: hypothesis.lp
% A tighter bound clashes with whatever the weaker one clashes with.
choice(1, low). choice(2, low). choice(3, high). implies(2, 1). clash(gap, (1; 3)).
% model:
% model: chosen(1)
% model: chosen(2)
% model: chosen(3)
