"""Small networks on which other tools have gone wrong. Every variable is n or y."""

import itertools

import likely as lk


def yes_no(**tables):
    """Each variable is its chance of y, or (parents, chances for nn, ny, yn, yy)."""
    nodes = {}
    for name, table in tables.items():
        parents, chances = table if isinstance(table, tuple) else ("", [table])
        settings = itertools.product("ny", repeat=len(parents.split()))
        nodes[name] = lk.cpt(parents.split(), dict(zip(settings, chances, strict=True)), "ny")
    return lk.Network(nodes)


def diamond():
    return yes_no(a=0.3, b=("a", [0.2, 0.7]), c=("a", [0.6, 0.1]), d=("b c", [0.05, 0.5, 0.4, 0.9]))


def with_zero(t=(0.1, 0.8)):
    return yes_no(r=0.3, s=("r", [0, 0.6]), t=("s", t))


def integers():
    return lk.Network(
        {"g": {1: 0.2, 2: 0.3, 3: 0.5}, "k": lk.cpt("g", {1: 0.1, 2: 0.5, 3: 0.8}, "ny")}
    )


def star(n, chances=(0.4, 0.6)):
    return yes_no(h=0.3, **{f"o{i}": ("h", chances) for i in range(n)})


def star_evidence(n):
    return {f"o{i}": "y" if i <= n // 2 else "n" for i in range(n)}


def chain(n):
    return yes_no(x0=0.3, **{f"x{i}": (f"x{i - 1}", [0.1, 0.8]) for i in range(1, n)})
