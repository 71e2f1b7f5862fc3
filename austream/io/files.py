"""Writing files without losing any."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from austream.errors import AustreamError, naming


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the file's place only if the block succeeds."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        with naming(path, "write"):
            yield draft
            draft.replace(path)
    finally:
        if draft.exists():
            draft.unlink()


def replace_file(path: Path, content: bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextmanager
def kept_if_interrupted(folder: Path) -> Iterator[None]:
    """Delete a folder of unfinished work when the block ends, unless a later run is to go on."""
    try:
        yield
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def check_output(path: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    """Fail before any work is done, if the result could not or must not be written here."""
    with naming(path, "write"):
        if path.is_dir():
            raise AustreamError(f"{path}: is a folder; give the name of a file to write")
        if not path.parent.is_dir():
            raise AustreamError(f"{path}: cannot write: there is no folder {path.parent}")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise AustreamError(f"{path}: cannot write: Permission denied")
        if not path.is_file():
            return
        check_distinct(path, inputs)
    if not overwrite:
        raise AustreamError(f"{path}: already exists; choose another name, or pass --overwrite")
    try:
        os.close(os.open(path, os.O_WRONLY))  # On Windows, only trying tells that Excel holds it.
    except OSError as error:
        raise AustreamError(
            f"{path}: cannot write: {error.strerror}; close it if another program has it open"
        ) from error


def check_distinct(output: Path, inputs: Iterable[Path]) -> None:
    with naming(output, "write"):
        if any(other.exists() and output.exists() and output.samefile(other) for other in inputs):
            raise AustreamError(f"{output}: is also an input; choose another output")


def sha256(path: Path) -> str:
    with naming(path, "read"), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
