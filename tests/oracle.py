"""The slow and obvious twin of the engine: list every world. Also makers of random models."""

import itertools
import math

import numpy as np

import likely as lk


class Worlds:
    """Every world of a model as a dict, with its weight."""

    def __init__(self, states, factors):
        self.states = states
        self.rows = []
        for setting in itertools.product(*(range(len(each)) for each in states.values())):
            at = dict(zip(states, setting, strict=True))
            weight = math.prod(table[tuple(at[name] for name in scope)] for scope, table in factors)
            self.rows.append(({name: states[name][at[name]] for name in states}, float(weight)))

    def total(self, weigh=lambda world: 1):
        return math.fsum(weight * weigh(world) for world, weight in self.rows)

    def p(self, event, given=lambda world: 1):
        return self.total(lambda world: event(world) * given(world)) / self.total(given)

    def dist(self, names, given=lambda world: 1):
        found = dict.fromkeys(itertools.product(*(self.states[name] for name in names)), 0.0)
        total = self.total(given)
        for world, weight in self.rows:
            found[tuple(world[name] for name in names)] += weight * given(world) / total
        return found

    def marginals(self, given=lambda world: 1):
        return [p for name in self.states for p in self.dist([name], given).values()]


def random_table(rng, shape, zeros):
    table = rng.random(shape) ** 3 + 1e-3
    table *= rng.random(shape) >= zeros
    table[..., 0] += table.sum(axis=-1) == 0
    return table / table.sum(axis=-1, keepdims=True)


def random_states(rng, count, most_states):
    sizes = rng.choice(np.arange(1, most_states + 1), count, p=_size_chances(most_states))
    return {f"v{at}": tuple(int(s) for s in rng.permutation(size)) for at, size in enumerate(sizes)}


def _size_chances(most):
    weights = np.array([0.2] + [1.0] * (most - 1))
    return weights / weights.sum()


def random_parts(rng, count, most_states=3, most_parents=3, zeros=0.25):
    """The states and tables of a network. States are shuffled numbers, so position misleads."""
    states = random_states(rng, count, most_states)
    names, factors = list(states), []
    for at, name in enumerate(names):
        parents = [names[p] for p in rng.permutation(at)[: rng.integers(most_parents + 1)]]
        scope = [*parents, name]
        factors.append((scope, random_table(rng, [len(states[each]) for each in scope], zeros)))
    return states, factors


def network_of(states, factors):
    return lk.Network(
        {scope[-1]: lk.cpt(scope[:-1], table, states[scope[-1]]) for scope, table in factors}
    )


def random_network(rng, count=6, **options):
    states, factors = random_parts(rng, count, **options)
    return network_of(states, factors), Worlds(states, factors)


def random_markov(rng, count=6):
    states = random_states(rng, count, 3)
    factors = []
    for _ in range(count):
        scope = [str(name) for name in rng.permutation(list(states))[: rng.integers(0, 4)]]
        shape = [len(states[name]) for name in scope]
        factors.append(
            (scope, np.array(9 * rng.random(shape) * (rng.random(shape) > 0.05) + (not scope)))
        )
    return lk.MarkovNetwork(states, factors), Worlds(states, factors)


def random_joint(rng, count=4):
    states = random_states(rng, count, 4)
    shape = [len(each) for each in states.values()]
    table = random_table(rng, [math.prod(shape)], 0.25).reshape(shape)
    return lk.Joint(states, table), Worlds(states, [(list(states), table)])


def random_model(rng):
    return [random_network, random_network, random_markov, random_joint][rng.integers(4)](rng)


_CONNECTIVES = {
    "and": lambda a, b: a and b,
    "or": lambda a, b: a or b,
    "xor": lambda a, b: a != b,
    "implies": lambda a, b: b or not a,
    "iff": lambda a, b: a == b,
}


def random_formula(rng, states, depth=2):
    """A proposition as text, and as a function of a world."""
    a, b, c = (str(name) for name in rng.choice(list(states), 3))
    state, limit = rng.choice(states[a]), int(rng.integers(4))
    if depth == 0 or rng.random() < 0.2:
        some = [s for s in states[a] if rng.random() < 0.5] or [state]
        atoms = [
            (f"{a} = {state}", lambda w: w[a] == state),
            (f"{a} != {state}", lambda w: w[a] != state),
            (f"{a} in ({', '.join(map(str, some))})", lambda w: w[a] in some),
            (f"{a} = {b}", lambda w: w[a] == w[b]),
            (f"{a} + {b} - {c} >= {limit}", lambda w: w[a] + w[b] - w[c] >= limit),
            (f"0 < {a} * {b} + 0.5 <= {limit}", lambda w: 0 < w[a] * w[b] + 0.5 <= limit),
            (f"max({a}, {b}) = abs({c} - 1)", lambda w: max(w[a], w[b]) == abs(w[c] - 1)),
        ]
        return atoms[rng.integers(len(atoms))]
    (x, f), (y, g), (z, h) = (random_formula(rng, states, depth - 1) for _ in range(3))
    word = str(rng.choice([*_CONNECTIVES, "or", "not", "count"]))
    if word == "not":
        return f"not ({x})", lambda w: not f(w)
    if word == "count":
        return (
            f"count({x}, {y}, {z}) = {limit}",
            lambda w: int(f(w)) + int(g(w)) + int(h(w)) == limit,
        )
    return f"({x}) {word} ({y})", lambda w: _CONNECTIVES[word](bool(f(w)), bool(g(w)))


def random_evidence(rng, states):
    """Evidence in one of its forms, and the weight that it gives a world."""
    names = [str(name) for name in rng.permutation(list(states))[:2]]
    seen = {name: int(rng.choice(states[name])) for name in names}
    sets = {name: {int(s) for s in rng.choice(states[name], 2)} for name in names}
    weights = {state: float(rng.random() * 5) for state in states[names[0]]}
    text, holds = random_formula(rng, states, 1)
    forms = [
        (None, lambda w: 1),
        (seen, lambda w: all(w[name] == seen[name] for name in names)),
        (seen, lambda w: all(w[name] == seen[name] for name in names)),
        (sets, lambda w: all(w[name] in sets[name] for name in names)),
        (text, holds),
        ([lk.likelihood(names[0], weights), text], lambda w: weights[w[names[0]]] * holds(w)),
    ]
    return forms[rng.integers(len(forms))]
