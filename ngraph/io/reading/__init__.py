"""The one reader: any file or folder as a table of strings."""
