"""A pipeline for each thread that works for others. Importing this loads nothing."""

import threading
from typing import TYPE_CHECKING

from austream.settings import Settings

if TYPE_CHECKING:
    from austream.analysis.pipeline import Pipeline

_thread = threading.local()  # A Dask worker may run several tasks at once.


def pipeline_for(settings: Settings) -> "Pipeline":
    from austream.analysis.pipeline import Pipeline

    pipeline = Pipeline(settings, getattr(_thread, "pipeline", None))
    _thread.pipeline = pipeline
    return pipeline
