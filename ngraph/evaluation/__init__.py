"""The parts of :class:`~ngraph.SummaryEvaluator` and its trained form."""
