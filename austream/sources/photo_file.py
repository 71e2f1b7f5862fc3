"""Decodes one photo, through Pillow."""

from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Final

import numpy as np
from PIL import ImageOps
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.Image import DecompressionBombError, fromarray
from PIL.ImageFile import ImageFile
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile
from PIL.PpmImagePlugin import PpmImageFile
from PIL.TiffImagePlugin import TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile
from pillow_heif import HeifImageFile

from austream.arrays import Image
from austream.errors import AustreamError, naming

MAX_PHOTO_PIXELS: Final = 210_000_000  # the largest sensors in phones have 200 million
_MAX_BYTES: Final = 2**30
# `Image.open` would need the host's Pillow changed, for HEIC and for photos that large.
_FORMATS: Final = (
    *(JpegImageFile, PngImageFile, TiffImageFile, BmpImageFile, PpmImageFile),
    *(WebPImageFile, AvifImageFile, HeifImageFile),
)
_STRIP_ROWS: Final = 64  # Pillow hands pixels over through two copies, which so stay in the cache.
_UNREADABLE: Final = (OSError, SyntaxError, ValueError, EOFError, RuntimeError)


def read_photo(path: Path) -> Image:
    """Return a photo as upright 8-bit RGB."""
    with naming(path, "read"), path.open("rb") as file:
        if path.stat().st_size > _MAX_BYTES:
            raise AustreamError(f"{path}: a photo may take at most {_MAX_BYTES >> 20} MB")
        try:
            photo = _opened(file)
            if photo.width * photo.height > MAX_PHOTO_PIXELS:
                raise AustreamError(
                    f"{path}: is {photo.width}x{photo.height}, and the limit is "
                    f"{MAX_PHOTO_PIXELS // 10**6} million pixels"
                )
            return _pixels(photo)
        except DecompressionBombError as error:  # A TIFF has Pillow's own, lower limit.
            raise AustreamError(f"{path}: is too large for a TIFF; save it as a PNG") from error
        except _UNREADABLE as error:
            raise AustreamError(
                f"{path}: not a readable photo; it is damaged or of another format"
            ) from error


def _opened(file: BinaryIO) -> ImageFile:
    """Read the header only."""
    for reader in _FORMATS[:-1]:
        with suppress(*_UNREADABLE):
            return reader(file)
        file.seek(0)
    return _FORMATS[-1](file)  # type: ignore[no-untyped-call]


def _pixels(photo: ImageFile) -> Image:
    ImageOps.exif_transpose(photo, in_place=True)
    if photo.mode.startswith("I"):  # 16-bit grey, which `convert` would clip
        return np.array(fromarray((np.asarray(photo) >> 8).astype(np.uint8)).convert("RGB"))
    rgb = photo if photo.mode == "RGB" else photo.convert("RGB")
    pixels = np.empty((rgb.height, rgb.width, 3), np.uint8)
    for top in range(0, rgb.height, _STRIP_ROWS):
        strip = pixels[top : top + _STRIP_ROWS]
        strip[:] = np.asarray(rgb.crop((0, top, rgb.width, top + len(strip))))
    return pixels
