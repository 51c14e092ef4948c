"""The hypothesis languages: what a rule may say, and how its body is refined."""
