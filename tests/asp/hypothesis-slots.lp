% load: hypothesis.lp
% A slot takes one condition, and the empty hypothesis takes none.
choice(1, sky). choice(2, sky). may_be_empty.
% model:
% model: chosen(1)
% model: chosen(2)
% model: empty
