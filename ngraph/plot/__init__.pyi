from .trees import draw_tree as draw_tree
