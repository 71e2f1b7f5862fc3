"""The container of models and baselines: a zip of NumPy arrays and one JSON header. No pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from austream.errors import AustreamError, naming
from austream.io.files import replace_file

MAX_BYTES: Final = 64 * 2**20  # packed or unpacked; the default model takes a few MB
_HEADER: Final = "header.json"
# What a cut-off, altered or foreign file can raise while it is parsed.
_DAMAGE: Final = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError),
)


class Format(NamedTuple):
    name: str
    version: int


def write_archive(
    path: Path, form: Format, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    """Equal contents give equal bytes, and an earlier file survives a failure."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(_HEADER, "w") as member:
            stamp = {"format": form.name, "format_version": form.version}
            member.write(json.dumps(stamp | dict(header)).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    replace_file(path, content.getvalue())


@contextmanager
def read_archive(
    path: Path, form: Format
) -> Iterator[tuple[dict[str, Any], dict[str, NDArray[Any]]]]:
    """Give the header and the arrays. What the block finds amiss is reported as damage, too."""
    try:
        with naming(path, "read"):
            _check_size(path, path.stat().st_size)
            with zipfile.ZipFile(path) as archive:
                _check_size(path, sum(member.file_size for member in archive.infolist()))
                header = json.loads(archive.read(_HEADER))
                _check_format(path, header, form)
                arrays = {
                    name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)))
                    for name in archive.namelist()
                    if name != _HEADER
                }
        for name, array in arrays.items():
            if not np.isfinite(array).all():
                raise ValueError(f"{name} holds values that are not finite")
        yield header, arrays
    except _DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise AustreamError(f"{path}: damaged, or not an {form.name} ({cause})") from error


def expect_shape(name: str, array: NDArray[Any], *shape: int) -> None:
    if array.shape != shape:
        raise ValueError(f"{name} should have shape {shape}, not {array.shape}")


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise AustreamError(f"{path}: holds {size >> 20} MB; the limit is {MAX_BYTES >> 20} MB")


def _check_format(path: Path, header: dict[str, Any], form: Format) -> None:
    if header["format"] != form.name:
        raise AustreamError(f"{path}: expected an {form.name}, but this is an {header['format']}")
    if header["format_version"] > form.version:
        raise AustreamError(
            f"{path}: has format version {header['format_version']}, and this release reads up to "
            f"{form.version}; upgrade austream"
        )
