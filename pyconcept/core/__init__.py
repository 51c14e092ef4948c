"""Small building blocks that tables and relations share: row sets, weights, budgets and scores."""
