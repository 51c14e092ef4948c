% Which instances each member covers. Load with the programs of the version space.
% An instance is described as an example is, but it has no sign.

#defined instance/2.  % instance(Number, Example)

#show covers(Number) : instance(Number, Example), not excluded(Example).
