"""The searches that prove a relational program smallest."""
