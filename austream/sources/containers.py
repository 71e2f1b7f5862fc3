"""Where a container is broken or cut off. FFmpeg passes over such a place, and at most logs it."""

import math
from collections.abc import Generator
from pathlib import Path
from typing import BinaryIO, Final

import av

from austream.errors import naming

_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
_LONGEST_ID: Final = 4  # bytes
_GIF_TRAILER: Final = b";"
_GIF_PADDING: Final = 4096  # bytes; some writers fill up a block after the trailer


def sound_offsets(container: av.container.InputContainer, start: int) -> Generator[float]:
    """Yield rising offsets up to which the file is sound. For a whole file the last is infinite.

    What lies before the offset `start` is passed over quickly.
    """
    path = Path(container.name)
    with naming(path, "read"), path.open("rb") as file:
        length = path.stat().st_size
        if "matroska" in container.format.name:
            yield from _element_ends(file, start, length)
            return
        yield length
        # A fragmented file's index grows as it is read, so it is asked only now.
        last_entries = [s.index_entries[-1] for s in container.streams if len(s.index_entries)]
        indexed = container.format.name.startswith("mov")
        whole = not indexed or all(entry.pos + entry.size <= length for entry in last_entries)
        if container.format.name == "gif":
            file.seek(max(0, length - _GIF_PADDING))
            whole = file.read().rstrip(b"\0\r\n").endswith(_GIF_TRAILER)
        if whole:
            yield math.inf


def _element_ends(file: BinaryIO, start: int, length: int) -> Generator[float]:
    """Walk the elements of Matroska or WebM, up to one that is malformed or cut off."""
    promised, segment_end = 0, math.inf
    while file.tell() < min(length, segment_end):
        (element, id_bytes), (size, size_bytes) = _varint(file), _varint(file)
        if not (0 < id_bytes <= _LONGEST_ID and size_bytes):
            return
        marker = 1 << 7 * size_bytes
        end = file.tell() + size - marker
        sized = size != 2 * marker - 1  # A recorder that cannot seek leaves the size open.
        if element not in (_SEGMENT, _CLUSTER) or (element == _CLUSTER and end < start and sized):
            if end > min(length, segment_end):
                return
            yield file.seek(end)
        elif sized:
            promised = max(promised, end)
            segment_end = end if element == _SEGMENT else segment_end
    if promised <= length:
        yield math.inf


def _varint(file: BinaryIO) -> tuple[int, int]:
    """Return an EBML integer with its length marker, and its length, which is 0 if malformed."""
    first = file.read(1)
    if first in (b"", b"\0"):
        return 0, 0
    length = 9 - first[0].bit_length()
    content = first + file.read(length - 1)
    return int.from_bytes(content), length * (len(content) == length)
