"""The network over the AUs, for other programs and for the eye. The libraries are slow to load."""

import logging
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np

from austream.errors import UsageError
from austream.facs.units import UNITS, Region, code
from austream.io.files import replace_file, replacing
from austream.model.junction_tree import MAX_LOG_RATIO, marginals
from austream.model.model import Model, Prior
from austream.study.figures.choices import FORMATS

_STATES: Final = ["absent", "present"]
_FILLS: Final = {Region.EYE: "#bfe6f2", Region.CHEEK: "#f0cdea", Region.MOUTH: "#cdeccb"}
_TOGETHER, _APART = "#1f5fa8", "#c2452d"
_NODE_AREA: Final = 800


class Link(NamedTuple):
    parent: int
    child: int
    # The child's probability when the parent is present, and when it is absent.
    with_parent: float
    without_parent: float


def links(model: Model) -> list[Link]:
    def given(parent: int, sign: int) -> Any:
        return marginals(model.tree, sign * MAX_LOG_RATIO * np.eye(len(model.units))[parent])

    return [
        Link(
            model.units[parent],
            model.units[child],
            given(parent, 1)[child],
            given(parent, -1)[child],
        )
        for child, parents in enumerate(model.prior.parents)
        for parent in parents
    ]


def to_pgmpy(prior: Prior, names: list[str]) -> Any:
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.models import DiscreteBayesianNetwork

    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(names)
    for name, parents, table in zip(names, *prior, strict=True):
        given = [names[parent] for parent in parents]
        network.add_edges_from((parent, name) for parent in given)
        states = dict.fromkeys([name, *given], _STATES)
        network.add_cpds(
            TabularCPD(name, 2, [1 - table, table], given or None, [2] * len(given) or None, states)
        )
    return network


def save_bif(model: Model, path: Path) -> None:
    from pgmpy.readwrite import BIFWriter

    replace_file(path, str(BIFWriter(to_pgmpy(model.prior, list(map(code, model.units))))).encode())


def save_picture(model: Model, path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise UsageError(f"{path}: a picture's name must end in {', '.join(FORMATS)}")
    import networkx
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    units = sorted(model.units, key=lambda unit: list(Region).index(UNITS[unit].region))
    graph, edges = networkx.DiGraph(), links(model)
    graph.add_nodes_from(units)
    graph.add_edges_from(link[:2] for link in edges)
    figure = Figure(figsize=(11, 9), layout="constrained")
    axes = figure.add_subplot(aspect="equal", xlim=(-1.65, 1.65), ylim=(-1.3, 1.3))
    places = networkx.circular_layout(graph)
    axes.set_axis_off()
    fills = [_FILLS[UNITS[unit].region] for unit in units]
    networkx.draw_networkx_nodes(graph, places, node_size=_NODE_AREA, node_color=fills, ax=axes)
    networkx.draw_networkx_labels(graph, places, ax=axes)
    for link in edges:
        pull = link.with_parent - link.without_parent
        colour = _TOGETHER if pull > 0 else _APART
        networkx.draw_networkx_edges(
            graph,
            places,
            [link[:2]],
            width=0.6 + 5 * abs(pull),
            edge_color=colour,
            node_size=_NODE_AREA,
            arrowsize=14,
            ax=axes,
        )
    for unit, (x, y) in places.items():
        axes.text(
            1.1 * x, 1.1 * y, UNITS[unit].name, ha="left" if x > 0 else "right", va="center", size=9
        )
    lines = [
        Line2D([], [], color=c, label=text)
        for c, text in ((_TOGETHER, "go together"), (_APART, "exclude each other"))
    ]
    patches = [Patch(color=fill, label=region) for region, fill in _FILLS.items()]
    figure.legend(handles=lines + patches, loc="outside lower center", ncols=5, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)
