"""What the linker gains from verdicts, what wrong ones cost, and adding new rows."""

import numpy as np

from ngraph import RecordLinker

from ._harness import load_rows, print_table
from .linking import ONE_TABLE, PEOPLE, TWO_TABLES
from .tasks.linking import joins, one_table, pairwise_f1, two_tables
from .tasks.lookalikes import clothes, contacts, devices, ledger, with_siblings
from .tasks.verdicts import OneTable, TwoTables, answer

N_SIBLINGS = 180


def figures(task):
    before = task.run()
    (after, asked), (misled, _) = answer(task, before), answer(task, before, n_wrong=1)
    untouched = task.f1(before, asked), task.f1(after, asked)
    return task.f1(before), task.f1(after), *untouched, task.f1(misled)


def verdicts():
    tasks = {
        f"{name}, one table": [OneTable(*one_table(load_rows(name)))] for name in PEOPLE + ONE_TABLE
    }
    tasks |= {name: [TwoTables(*two_tables(load_rows(name)))] for name in TWO_TABLES}
    tasks["autofj"] = [TwoTables(*each, "many-to-one") for each in joins(load_rows("autofj"))]
    columns = ["No verdicts", "50 verdicts", "Untouched rows, before", "Untouched rows, after"]
    rows = (
        [name, *(f"{f1:.3f}" for f1 in np.nanmean(list(map(figures, own)), axis=0))]
        for name, own in tasks.items()
    )
    print_table("Linking with verdicts: F1", ["Tables", *columns, "One in ten wrong"], rows)


def lookalikes():
    def row(make):
        task = OneTable(*make(seed=11))
        before = task.run()
        results = before, answer(task, before)[0], answer(task, before, n_wrong=1)[0]
        return [make.__name__, *(f"{task.f1(result):.3f}" for result in results)]

    print_table(
        "Look-alike tables with verdicts: F1",
        ["Table", "No verdicts", "50 verdicts", "One in ten wrong"],
        map(row, (contacts, ledger, clothes, devices)),
    )


def count_siblings(task):
    before = task.run()
    results = before, answer(task, before)[0], answer(task, before, n_wrong=1)[0]
    return [np.sum(np.bincount(own.labels)[own.labels[-N_SIBLINGS:]] > 1) for own in results]


def siblings():
    table = one_table(load_rows("historical"))
    tasks = (OneTable(*with_siblings(*table, N_SIBLINGS, seed)) for seed in range(3))
    print_table(
        f"Siblings merged, of {N_SIBLINGS} planted in historical",
        ["Seed", "No verdicts", "50 verdicts", "One in ten wrong"],
        ([seed, *count_siblings(task)] for seed, task in enumerate(tasks)),
    )


def new_rows():
    def row(name):
        records, true = one_table(load_rows(name))
        order = np.random.default_rng(0).permutation(len(records))
        records, true, n_new = [records[i] for i in order], true[order], len(records) // 5
        earlier = RecordLinker().deduplicate(records[:-n_new]).labels.tolist()
        results = (
            RecordLinker().deduplicate(records, previous=previous)
            for previous in (None, earlier + [-1] * n_new)
        )
        return [name, *(f"{pairwise_f1(true, result.labels):.3f}" for result in results)]

    columns = ["Table", "All at once", "A fifth added with `previous`"]
    print_table("Adding new rows: pairwise F1", columns, map(row, (*PEOPLE, "cora", "chicago_ece")))


def main():
    verdicts()
    lookalikes()
    siblings()
    new_rows()
