"""Writers that turn answers into text, JSON and pictures."""
