"""Splink on the tables of people. It needs each table's comparisons and blocking rules."""

import logging

import pandas as pd
import splink.comparison_library as cl
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

THRESHOLDS = 0.5, 0.7, 0.9, 0.95, 0.99


def _exact(*names):
    return [cl.ExactMatch(name).configure(term_frequency_adjustments=True) for name in names]


def _plan(name):
    """The comparisons, the blocks to predict on, and the two blocks to train on."""
    if name == "rldata10000":
        names, born = ("fname_c1", "lname_c1"), ("birth_year", "bm", "bd")
        comparisons = [*map(cl.NameComparison, names), *_exact("fname_c2", *born)]
        blocks = [names, born, *((own, part) for own in names for part in born)]
        return comparisons, blocks, (names, born)
    names = "first_name", "surname"
    comparisons = [*map(cl.NameComparison, names), cl.LevenshteinAtThresholds("dob", [1, 2])]
    if name == "fake_1000":
        comparisons += [*_exact("city"), cl.EmailComparison("email")]
        return comparisons, [[own] for own in (*names, "dob", "email")], (names, ["dob"])
    comparisons += [cl.PostcodeComparison("postcode_fake"), *_exact("birth_place", "occupation")]
    blocks = [["surname"], ["dob"], ["postcode_fake"], ["first_name", "birth_place"]]
    return comparisons, blocks, (names, ["dob"])


def clusterings(name, records):
    """The rows' labels at each of the ``THRESHOLDS``."""
    comparisons, blocks, training = _plan(name)
    frame = pd.DataFrame(records).rename(columns={"by": "birth_year"})  # "by" is a word of SQL
    frame = frame.where(frame != "", None).assign(unique_id=range(len(frame)))
    settings = SettingsCreator(
        link_type="dedupe_only",
        comparisons=comparisons,
        blocking_rules_to_generate_predictions=[block_on(*own) for own in blocks],
    )
    linker = Linker(DuckDBAPI().register(frame), settings, log_level=logging.ERROR)
    sure = [block_on(*training[0], *training[1])]
    sure += [block_on(own, *training[1]) for own in training[0]]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    for own in training:
        linker.training.estimate_parameters_using_expectation_maximisation(block_on(*own))
    pairs = linker.inference.predict(threshold_match_probability=min(THRESHOLDS))
    for threshold in THRESHOLDS:
        clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(pairs, threshold)
        yield clusters.as_pandas_dataframe().sort_values("unique_id")["cluster_id"].to_numpy()
