"""The model file format, which docs/model-files.md specifies."""
