"""From a user's documents to sequences of symbols."""
