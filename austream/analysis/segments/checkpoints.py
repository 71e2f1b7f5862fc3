"""Finished segments on the disk, from which a run that was killed goes on.

They describe how people look, which is never to be stored. So each is encrypted with a key that
is made from the video's own bytes, and says nothing to anyone who does not have the video.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any, Final

import msgspec
import numpy as np
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from austream import __version__
from austream.analysis.segments.job import SegmentJob
from austream.analysis.segments.pieces import Block, Closing, Opening, Piece
from austream.arrays import Floats
from austream.errors import AustreamError
from austream.io.files import replace_file
from austream.tables.sidecar import content_digest, describe, fingerprint


class Checkpoint:
    def __init__(self, folder: Path, job: SegmentJob) -> None:
        """One that was made from anything else than this very job does not open."""
        self._path = folder / f"{job.segment.span.start:.2f}"
        made_from = __version__, fingerprint([job.video]), job.segment, job.extras
        salt = repr((*made_from, describe(job.settings, photos=False))).encode()
        key = content_digest(job.video, hashlib.sha256(salt).digest())
        self._box = SecretBox(bytes.fromhex(key))

    def load(self) -> list[Piece]:
        try:
            content = self._box.decrypt(self._path.read_bytes())
            opening, blocks, closing = _DECODER.decode(content)
        except (OSError, ValueError, CryptoError):
            return []
        return [opening, *blocks, closing]

    def save(self, pieces: list[Piece]) -> None:
        """Failing costs only the resuming."""
        content = _ENCODER.encode((pieces[0], pieces[1:-1], pieces[-1]))
        with suppress(OSError, AustreamError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(self._path, self._box.encrypt(content))


def _packed(value: Floats | np.generic) -> object:
    return value.item() if isinstance(value, np.generic) else (value.dtype.str, value.tobytes())


def _unpacked(_: type, packed: Any) -> Floats:
    return np.frombuffer(packed[1], packed[0])


_ENCODER: Final = msgspec.msgpack.Encoder(enc_hook=_packed)
_DECODER: Final = msgspec.msgpack.Decoder(tuple[Opening, list[Block], Closing], dec_hook=_unpacked)
