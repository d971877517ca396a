from . import ops as ops
from .estimators.centroid import CentroidGraphClassifier as CentroidGraphClassifier
from .estimators.noise import GraphNoiseRemover as GraphNoiseRemover
from .estimators.transformer import NGramGraphTransformer as NGramGraphTransformer
from .graphs import GraphSet as GraphSet
from .graphs import NGramGraph as NGramGraph
from .measures import nearest as nearest
from .measures import pairwise_similarity as pairwise_similarity
from .measures import similarity as similarity
from .vocab import Vocabulary as Vocabulary

__version__: str
