"""The engine of ``CentroidGraphClustering`` and ``find_topics``."""
