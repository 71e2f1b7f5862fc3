"""How numba kernels are compiled."""

import threading
from collections.abc import Callable
from typing import Any, Final, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: Final = {
    "no_cfunc_wrapper": True,  # No C code calls them, and a wrapper takes time to compile.
    "error_model": "numpy",
    # Enough to vectorise sums, while infinities and NaN keep their meaning.
    "fastmath": {"reassoc", "contract"},
}
_unkept: Final = threading.Event()


def kernel(function: Function) -> Function:
    """For microseconds of work: less than it costs to hand the interpreter to another thread."""
    return _compiled(function, nogil=False)


def long_kernel(function: Function) -> Function:
    """For work during which other threads should go on."""
    return _compiled(function, nogil=True)


class _QuickCache(FunctionCache):  # type: ignore[misc]
    """Numba's own first loads all of its compiler, and SciPy's BLAS, which takes 0.4 s."""

    def load_overload(self, signature: object, context: object) -> Any:
        rtsys.initialize(context)  # Machine code needs only the allocator of arrays.
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def _compiled(function: Function, nogil: bool) -> Function:
    """Compile on first use, and keep the machine code on disk where that is possible."""
    compiled = numba.njit(nogil=nogil, **_OPTIONS)(function)
    try:
        compiled._cache = _QuickCache(function)
    except RuntimeError:  # Neither the install nor the home folder is writable.
        _unkept.set()
    return compiled


def kernels_are_kept() -> bool:
    return not _unkept.is_set()
