"""Real-time facial action unit (FACS) analysis."""

__version__ = "0.1.0"
