"""From documents to a sparse matrix of graphs. ``kernel`` counts the edges."""
