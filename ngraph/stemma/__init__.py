"""Stemmatology: from the surviving versions of a text, the *witnesses*, to their family tree."""

from .accuracy import sign_similarity
from .build import build_stemma
from .newick import read_newick
from .tree import Stemma

__all__ = ["Stemma", "build_stemma", "read_newick", "sign_similarity"]
