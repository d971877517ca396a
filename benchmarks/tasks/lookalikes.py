"""Seeded tables whose distinct rows look alike, each with its rows' true clusters."""

import random

import numpy as np

from .people import made_up_name, people


def _drop_letter(text, rng):
    at = rng.choice([i for i in range(1, len(text) - 1) if text[i - 1 : i + 2].isalpha()])
    return text[:at] + text[at + 1 :]


def _with_duplicates(rows, count, column, rng):
    copied = rng.sample(range(len(rows)), count)
    copies = [rows[i] | {column: _drop_letter(rows[i][column], rng)} for i in copied]
    return rows + copies, np.array([*range(len(rows)), *copied])


def ledger(seed=0):
    """Payments, one in a hundred with its refund, and some entered twice."""
    rng, rows = random.Random(seed), []
    payees = [f"{made_up_name(rng)} {rng.choice(['Store', 'Market'])}" for _ in range(60)]
    for cents in rng.sample(range(100, 20_000), 800):
        date = f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        rows.append({"date": date, "payee": rng.choice(payees), "amount": f"{cents / 100:.2f}"})
    refunds = [row | {"amount": f"-{row['amount']}"} for row in rows[::100]]
    return _with_duplicates(rows + refunds, 100, "payee", rng)


def clothes(seed=0):
    """Shirts in several colours and sizes."""
    rng, rows = random.Random(seed), []
    brands = [made_up_name(rng) for _ in range(5)]
    for _ in range(100):
        name = f"{made_up_name(rng)} {made_up_name(rng)} shirt"
        shirt = {"name": name, "brand": rng.choice(brands), "price": f"{rng.randint(10, 90)}.99"}
        colours = rng.sample(["red", "blue", "green", "black"], rng.randint(1, 2))
        sizes = rng.sample(["small", "medium", "large"], rng.randint(1, 3))
        rows += [shirt | {"colour": colour, "size": size} for colour in colours for size in sizes]
    return _with_duplicates(rows, 20, "name", rng)


def devices(seed=0):
    """Models whose names extend each other, with one web page for each family."""
    rng, rows = random.Random(seed), []
    for number in range(150):
        family = made_up_name(rng) + made_up_name(rng).lower()
        shared = {"page": f"{family}.example", "kind": rng.choice(["phone", "laptop", "tablet"])}
        endings = rng.sample(["", " Pro", " Pro Max", " Mini"], rng.randint(1, 3))
        rows += [{"name": f"{family} {number}{ending}"} | shared for ending in endings]
    return _with_duplicates(rows, 60, "name", rng)


def contacts(seed=0):
    """Households with one telephone. A duplicate has two cells blank, reworded or outdated."""
    rng, rows, phones = random.Random(seed), [], {}
    for person in people(1000, seed):
        first, last = person.pop("name").split()
        phone = f"020 {rng.randint(1000, 9999)} {rng.randint(1000, 9999)}"
        born = f"{rng.randint(1940, 2005)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        own = {"first": first, "last": last, "born": born, "email": f"{first}.{last}@post.example"}
        rows.append(own | person | {"phone": phones.setdefault(person["street"], phone)})

    def changed(row, column):
        chance = rng.random()
        if chance < 0.3:
            return ""
        if chance < 0.45 and column == "street":
            return f"{rng.randint(1, 99)} {made_up_name(rng)} Way"
        if column == "phone":
            return f"07{rng.randint(10**8, 10**9)}" if chance < 0.45 else f"+44 {row[column][1:]}"
        if column == "born":
            return "/".join(row[column].split("-")[::-1])
        return _drop_letter(row[column], rng)

    copies = [row | {c: changed(row, c) for c in rng.sample(list(row), 2)} for row in rows[::3]]
    return rows + copies, np.array([*range(len(rows)), *range(0, len(rows), 3)])


def with_siblings(records, true, count, seed=0):
    """A table of people, and last a copy of some with another ``first_name`` and ``dob``."""
    rng = random.Random(seed)
    people = zip(true[::-1], records[::-1], strict=True)
    complete = list({label: row for label, row in people if all(row.values())}.values())

    def other(row, column):
        return rng.choice([own[column] for own in complete if own[column] != row[column]])

    siblings = [
        row | {column: other(row, column) for column in ("first_name", "dob")}
        for row in rng.sample(complete, count)
    ]
    return records + siblings, np.append(true, max(true) + 1 + np.arange(count))
