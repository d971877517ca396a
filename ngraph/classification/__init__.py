"""The class models behind the classifiers."""
