"""Learn readable rules from examples, with proofs."""
