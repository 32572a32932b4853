"""Networks and evidence for the benchmarks, made without any of the libraries under test."""

import graphlib
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class Network:
    """Everything is keyed by name. A table has an axis for each parent, and last the child's."""

    states: dict[str, list[str]]
    parents: dict[str, list[str]]
    tables: dict[str, np.ndarray]

    @property
    def leaves(self) -> list[str]:
        inner = set(itertools.chain(*self.parents.values()))
        return [name for name in self.states if name not in inner]

    def sample(self, count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """The position of each variable's state in `count` random worlds."""
        worlds = {}
        for name in graphlib.TopologicalSorter(self.parents).static_order():
            bounds = self.tables[name].cumsum(-1)
            rows = (bounds / bounds[..., -1:])[tuple(worlds[p] for p in self.parents[name])]
            worlds[name] = (rng.random((count, 1)) >= rows).sum(-1)
        return {name: worlds[name] for name in self.states}

    def log_probability(self, world):
        """Of one world or many, given as the positions of the states."""
        with np.errstate(divide="ignore"):
            return sum(
                np.log(table[tuple(world[axis] for axis in (*self.parents[name], name))])
                for name, table in self.tables.items()
            )

    def findings(self, worlds, rng: np.random.Generator) -> list[dict[str, str]]:
        """For each world, the states of a random third of the leaves."""
        leaves, cases = self.leaves, []
        for row in range(len(worlds[leaves[0]])):
            seen = [leaves[i] for i in rng.permutation(len(leaves))[: max(1, len(leaves) // 3)]]
            cases.append({name: self.states[name][worlds[name][row]] for name in seen})
        return cases

    def cases(self, count: int = 1000) -> list[dict[str, str]]:
        """The usual evidence, which is the same in every run."""
        rng = np.random.default_rng(0)
        return self.findings(self.sample(count, rng), rng)


def generate(size: int, zeros: float, seed: int, width: int = 7) -> Network:
    """A random network of treewidth at most `width`, with a share `zeros` of entries at zero.

    Each variable takes its parents from one of the latest bags of a growing tree decomposition.
    """
    rng = np.random.default_rng([seed, size, round(100 * zeros)])
    network, bags = Network({}, {}, {}), [[]]
    for name in (f"v{number}" for number in range(size)):
        bag = [str(member) for member in rng.permutation(bags[-rng.integers(1, 7) % len(bags)])]
        parents = bag[: rng.choice(5, p=[0.1, 0.3, 0.3, 0.2, 0.1])]
        bags.append([name, *bag[: width - 1]])
        network.states[name] = [f"s{state}" for state in range(rng.integers(2, 5))]
        network.parents[name] = parents
        table = rng.exponential(size=[len(network.states[axis]) for axis in (*parents, name)])
        table *= (rng.random(table.shape) >= zeros) | (table == table.max(-1, keepdims=True))
        network.tables[name] = table / table.sum(-1, keepdims=True)
    return network


def write_bif(network: Network, path: Path) -> None:
    lines = ["network generated {", "}"]
    for name, states in network.states.items():
        kind = f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};"
        lines += [f"variable {name} {{", kind, "}"]
    for name, parents in network.parents.items():
        lines.append(f"probability ( {name}{' | ' if parents else ''}{', '.join(parents)} ) {{")
        keys = itertools.product(*[network.states[parent] for parent in parents])
        rows = network.tables[name].reshape(-1, len(network.states[name]))
        for key, row in zip(keys, rows, strict=True):
            label = f"({', '.join(key)})" if parents else "table"
            lines.append(f"  {label} {', '.join(f'{p:.12f}' for p in row)};")
        lines.append("}")
    path.write_text("\n".join(lines) + "\n")


def read_bif(path: Path | str) -> Network:
    """A file in the one layout that the bnlearn repository and `write_bif` use."""
    text = Path(path).read_text()
    declared = re.findall(r"variable (\S+) \{\s*type discrete \[ \d+ \] \{ (.*?) \};", text)
    network = Network({name: states.split(", ") for name, states in declared}, {}, {})
    for family, body in re.findall(r"probability \( (.*?) \) \{([^}]*)\}", text):
        name, *parents = re.split(r" \| |, ", family)
        axes = [network.states[parent] for parent in parents]
        table = np.zeros([*map(len, axes), len(network.states[name])])
        for key, row in re.findall(r"(?:table|\((.*)\)) (.*);", body):
            table[tuple(map(list.index, axes, key.split(", ")))] = row.split(", ")
        network.parents[name], network.tables[name] = parents, table
    return network
