"""The edges behind a result, and their positions in the text."""
