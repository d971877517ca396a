"""The result: a family tree of texts."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import networkx as nx

from ..exceptions import InputError
from ..graphs import GraphSet, NGramGraph
from ..trees import Edges, format_tree
from .accuracy import sign_similarity
from .newick import read_newick, write_newick


@dataclass(frozen=True, repr=False)
class Stemma:
    """One connected tree that holds every witness. Prints as indented text.

    Attributes
    ----------
    witnesses : list of str
        The names of the given texts, sorted.
    latent : list of str
        The names given to the lost copies that were inferred.
    root : str
    edges : list of (str, str)
        (parent, child), each parent before its children.
    similarities : list of float
        The containment of the two graphs of each edge.
    families : list of list of str
        The witnesses in groups, the largest first.
    threshold : float
        The similarity that joins two witnesses into a family.
    graphs : GraphSet
        Those of the witnesses, then those of the latent copies.
    method : str
        The method that built the tree; never ``"auto"``.
    """

    witnesses: list[str]
    latent: list[str]
    root: str
    edges: list[tuple[str, str]]
    similarities: list[float]
    families: list[list[str]]
    threshold: float
    graphs: GraphSet = field(compare=False)
    method: str = "parsimony"

    @property
    def family_of(self) -> dict[str, int]:
        """Each witness's family, numbered from 1."""
        return {name: number for number, names in enumerate(self.families, 1) for name in names}

    @property
    def parents(self) -> dict[str, tuple[str, float]]:
        """For each node but the root, its parent and their similarity."""
        links = zip(self.edges, self.similarities, strict=True)
        return {child: (parent, similarity) for (parent, child), similarity in links}

    def graph(self, name: str) -> NGramGraph:
        """The graph of a witness, or the merged graph of a latent copy.

        Parameters
        ----------
        name : str
            One of ``witnesses`` or ``latent``.

        Returns
        -------
        NGramGraph
        """
        names = [*self.witnesses, *self.latent]
        if name not in names:
            raise InputError(f"The stemma has no {name!r}. See its .witnesses and .latent.")
        return self.graphs[names.index(name)]

    def sign_similarity(self, true_tree: Edges | str) -> float:
        """The :func:`~ngraph.stemma.sign_similarity` to a known tree.

        Parameters
        ----------
        true_tree : iterable of pairs of names, or str
            Its links, or the tree in Newick format.

        Returns
        -------
        float
            From 0 to 1.
        """
        true_edges: Edges = read_newick(true_tree) if isinstance(true_tree, str) else true_tree
        return sign_similarity(self.edges, true_edges, self.witnesses)

    def to_newick(self) -> str:
        """The tree in Newick format.

        Returns
        -------
        str
            A link's length is 1 minus its similarity.
        """
        lengths = {child: 1 - similarity for child, (_, similarity) in self.parents.items()}
        return write_newick(self.edges, self.root, lengths)

    def to_networkx(self) -> nx.DiGraph:
        """The tree for networkx.

        Returns
        -------
        networkx.DiGraph
            With ``latent`` and ``family`` on nodes, and ``similarity`` on edges.
        """
        tree = nx.DiGraph()
        for name, family in self.family_of.items():
            tree.add_node(name, latent=False, family=family)
        tree.add_nodes_from(self.latent, latent=True)
        for child, (parent, similarity) in self.parents.items():
            tree.add_edge(parent, child, similarity=similarity)
        return tree

    def __str__(self) -> str:
        labels: dict[Hashable, str] = {name: f"({name})" for name in self.latent}
        return format_tree(self.edges, labels, root=self.root)

    def __repr__(self) -> str:
        return (
            f"<Stemma: {len(self.witnesses)} witnesses, {len(self.latent)} latent, "
            f"{len(self.families)} families at {self.threshold:.3f}>"
        )
