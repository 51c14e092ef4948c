"""The candidate conditions on a table's columns, and the bias that restricts them."""
