"""From a feature vector to action units."""

from pathlib import Path
from typing import Final

DEFAULT_MODEL: Final = Path(__file__).with_name("default.model")
