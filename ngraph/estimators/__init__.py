"""The scikit-learn estimators, one a file, with their base classes and input checks."""
