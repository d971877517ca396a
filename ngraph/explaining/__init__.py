"""The edges behind a result, their positions in the text, and the texts that edges spell."""
