"""The spam filter, and the online learner that it shares with ``OnlineGraphClassifier``.

Nothing here imports scikit-learn, which takes longer to load than a message takes to check.
"""
