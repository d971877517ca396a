"""The engine of ``GraphIndex``: graphs of the texts' words, scored through an inverted index."""
