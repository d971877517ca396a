"""The usual names of the columns in a table of texts."""

from ..utils.roles import Role

TEXT = Role(
    "text|texts",
    vague="body|comment|content|document|email|message|review|sentence|sequence|sms|tweet",
)
LABEL = Role(
    "label|labels",
    "category|class|intent|polarity|sentiment|target|topic",
    never="id|index|unnamed: 0|split",
)
NAME = Role("name", "witness", "siglum", "id", "file")
SPLIT = Role("split")
# Only the user can say which columns these are.
NUMBER = Role("number")
CATEGORY = Role("category")
