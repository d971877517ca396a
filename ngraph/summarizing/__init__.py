"""The parts of :class:`~ngraph.GraphSummarizer`: scoring sentences, and choosing among them."""
