"""Errors that a user can act on. The command line prints them as one line."""

from collections.abc import Iterator
from contextlib import contextmanager


class AustreamError(Exception):
    """An input or an output failed. The message names it and the cause."""


class UsageError(AustreamError):
    """The request itself is wrong, whatever the files hold."""


@contextmanager
def naming(path: object, action: str) -> Iterator[None]:
    """Turn the system's errors into ours, as "PATH: cannot ACTION: cause"."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise AustreamError(f"{path}: cannot {action}: {error.strerror or error}") from error
