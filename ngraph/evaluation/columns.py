"""The usual names of the columns in a table of summaries."""

from ..utils.roles import Role

SUMMARY = Role(
    "summary|summaries",
    "prediction|predictions",
    "candidate",
    "hypothesis",
    "decoded",
    "peer",
    "output",
)
REFERENCES = Role(
    "references|reference|refs|ref|reference summary|reference summaries|ref summary|"
    "ref summaries|reference 1|ref1",
    numbered=True,
)
SOURCE = Role("source|sources", "article", "document")
SYSTEM = Role("system", "system id", "system name", "model", "model id")
DOCUMENT = Role("doc id", "document id", "doc", "topic")
HUMAN = Role("human", "human score")
