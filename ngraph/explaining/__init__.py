"""The edges behind a result, and their places in the text."""
