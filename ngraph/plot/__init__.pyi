from .charts import draw_recall as draw_recall
from .charts import draw_signal_to_noise as draw_signal_to_noise
from .charts import draw_similarity as draw_similarity
from .graphs import draw_graph as draw_graph
from .graphs import draw_overlap as draw_overlap
from .stemma import draw_stemma as draw_stemma
from .trees import draw_sets as draw_sets
from .trees import draw_tree as draw_tree
