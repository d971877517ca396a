"""The scikit-learn estimators, one a file, and the parts that they share."""
