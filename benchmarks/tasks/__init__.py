"""Made-up data, and the measures of quality that the benchmarks and the tests share."""
