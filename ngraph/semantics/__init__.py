"""Meaning from knowledge bases: relatedness, annotation, polarity, senses and concept trees.

A *term* is a word or phrase, and a *sense* one of its meanings. *Relatedness* is higher for
closer meanings; McEnnis's paper calls the same thing ``Distance``. The *cohesion* of a set is the
mean relatedness of its pairs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
