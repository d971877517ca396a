"""Seeded lists of made-up people, for the linking benchmarks and tests."""

import random
import string

_GIVEN = """James Mary John Patricia Robert Jennifer Michael Linda William Elizabeth David Barbara
Richard Susan Joseph Jessica Thomas Sarah Charles Karen Daniel Nancy Matthew Lisa Anthony Betty Mark
Margaret Paul Sandra Steven Ashley Andrew Emily Kevin Donna Brian Michelle George Carol Edward
Amanda Jane Joan Maria Mario Ahmed Fatima Wei Mei Olga Ivan Priya Raj Ann Eric Erica Tom Tim
Sofia"""
_SYLLABLES = """al an bar ber bro car chan da del er fer gar ham har in jo kin ko la ley lin ma man
mor na ner o par ra ri ro sa sen ski son ster ta ter ton va wal well wood ya zi"""
GIVEN, SYLLABLES = _GIVEN.split(), _SYLLABLES.split()
ROADS = ["Street", "Road", "Lane", "Avenue", "Close", "Drive"]


def made_up_name(rng):
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 3))).title()


def people(count, seed=0):
    """Distinct people in households of one to four, which share a surname and an address."""
    rng = random.Random(seed)
    surnames, streets, towns = (
        [made_up_name(rng) for _ in range(count // n + 5)] for n in (5, 20, 300)
    )
    rows = {}
    while len(rows) < count:
        surname, town = rng.choice(surnames), rng.choice(towns)
        street = f"{rng.randint(1, 200)} {rng.choice(streets)} {rng.choice(ROADS)}"
        for given in rng.sample(GIVEN, rng.choice([1, 1, 2, 2, 3, 4])):
            row = {"name": f"{given} {surname}", "street": street, "town": town}
            rows[tuple(row.values())] = row
    return list(rows.values())[:count]


def mistype(rows, seed=0):
    """Each row with a letter dropped, added, changed or swapped in each of two cells."""
    rng = random.Random(seed)

    def slip(text):
        at = rng.choice([i for i in range(len(text) - 1) if text[i : i + 2].isalpha()])
        letter, (this, following) = rng.choice(string.ascii_lowercase), text[at : at + 2]
        typed = [following, this + letter + following, letter + following, following + this]
        return text[:at] + rng.choice(typed) + text[at + 2 :]

    return [row | {name: slip(row[name]) for name in rng.sample(list(row), 2)} for row in rows]


def overlapping_lists(size, n_common, seed=0):
    """Two lists from the same households, the second mistyped, and their true pairs."""
    everyone = random.Random(seed).sample(people(2 * size, seed), 2 * size - n_common)
    start = size - n_common
    return everyone[:size], mistype(everyone[start:]), {(start + i, i) for i in range(n_common)}
