"""Real-time facial action unit (FACS) analysis. docs/python.md shows how to use these names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from austream.api import DamagedInputError, FrameAnalyzer, analyze, iter_results
    from austream.errors import AustreamError
    from austream.results import FaceResult, FrameResult
    from austream.settings import Settings
    from austream.study.api import plot_pairs, plot_recording, plot_trials, read_measures, summarize
    from austream.study.pairs.options import Synchrony
    from austream.study.rules import Rules
    from austream.study.summary.dataframes import Summary
    from austream.study.trials.options import Trials
    from austream.tables.table import Table, read_csv

__version__ = "0.3.0"
__all__ = [
    "AustreamError",
    "DamagedInputError",
    "FaceResult",
    "FrameAnalyzer",
    "FrameResult",
    "Rules",
    "Settings",
    "Summary",
    "Synchrony",
    "Table",
    "Trials",
    "analyze",
    "iter_results",
    "plot_pairs",
    "plot_recording",
    "plot_trials",
    "read_csv",
    "read_measures",
    "summarize",
]

_MODULES = {
    "api": ("DamagedInputError", "FrameAnalyzer", "analyze", "iter_results"),
    "errors": ("AustreamError",),
    "results": ("FaceResult", "FrameResult"),
    "settings": ("Settings",),
    "study.api": ("plot_pairs", "plot_recording", "plot_trials", "read_measures", "summarize"),
    "study.summary.dataframes": ("Summary",),
    "study.pairs.options": ("Synchrony",),
    "study.rules": ("Rules",),
    "study.trials.options": ("Trials",),
    "tables.table": ("Table", "read_csv"),
}


def __getattr__(name: str) -> Any:
    """Load on first use, so that importing the package costs nothing and does nothing."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"austream.{module}"), name)
    raise AttributeError(f"module 'austream' has no attribute {name!r}")
