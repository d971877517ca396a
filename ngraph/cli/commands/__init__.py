"""One command a module, under the command's own name."""
