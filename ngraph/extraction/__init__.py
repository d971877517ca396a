"""From documents to a sparse matrix of graphs. ``corpus`` has the entry points."""
