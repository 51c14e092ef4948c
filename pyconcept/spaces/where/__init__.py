"""The query language of `--where`: its syntax tree, its parser, and how it reads names."""
