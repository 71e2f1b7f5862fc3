"""Compiles a network into the junction tree that the runtime walks."""

import itertools

import numpy as np

from austream.arrays import Ints
from austream.model.junction_tree import JunctionTree
from austream.model.model import Prior


def compile_tree(prior: Prior) -> JunctionTree:
    cliques = _eliminate(prior)
    position = {clique[0]: index for index, clique in enumerate(cliques)}
    # The first of a set of linked nodes to be eliminated has all the others in its clique.
    parents = [min((position[node] for node in clique[1:]), default=-1) for clique in cliques]
    potentials = [np.ones(1 << len(clique)) for clique in cliques]
    for node, (own_parents, table) in enumerate(zip(*prior, strict=True)):
        home = min(position[member] for member in (node, *own_parents))
        given = _project(cliques[home], own_parents[::-1])
        present = _project(cliques[home], (node,))
        potentials[home] *= np.where(present, table[given], 1 - table[given])
    links = [
        _project(cliques[parent], clique[1:]) if parent >= 0 else np.zeros(0, np.int64)
        for clique, parent in zip(cliques, parents, strict=True)
    ]
    return JunctionTree(
        nodes=np.array(list(position), np.int64),
        parents=np.array(parents, np.int64),
        starts=np.cumsum([0, *map(len, potentials)], dtype=np.int64),
        potentials=np.concatenate(potentials),
        link_starts=np.cumsum([0, *map(len, links)], dtype=np.int64),
        links=np.concatenate(links),
    )


def _eliminate(prior: Prior) -> list[tuple[int, ...]]:
    """Return each node, followed by its neighbours when it is eliminated in min-fill order."""
    neighbours: dict[int, set[int]] = {node: set() for node in range(len(prior.parents))}
    for node, parents in enumerate(prior.parents):
        for a, b in itertools.permutations((node, *parents), 2):
            neighbours[a].add(b)

    def cost(node: int) -> tuple[int, int]:
        pairs = itertools.combinations(neighbours[node], 2)
        return sum(b not in neighbours[a] for a, b in pairs), len(neighbours[node])

    cliques = []
    while neighbours:
        node = min(neighbours, key=cost)
        around = neighbours.pop(node)
        for other in around:
            neighbours[other] = (neighbours[other] | around) - {node, other}
        cliques.append((node, *sorted(around)))
    return cliques


def _project(clique: tuple[int, ...], nodes: tuple[int, ...]) -> Ints:
    """Return, for each entry of a clique's table, the state of `nodes`, the first one lowest."""
    entries = np.arange(1 << len(clique), dtype=np.int64)
    states = np.zeros_like(entries)
    for bit, node in enumerate(nodes):
        states |= (entries >> clique.index(node) & 1) << bit
    return states
