"""HDR pictures as their SDR versions, by the curves of ITU-R BT.2100.

The features ignore how much light there is, so what matters is that skin gets SDR's power law.
"""

from typing import Final

import cv2
import numpy as np

from austream.arrays import Floats, Image

_PQ, _HLG = 16, 18  # FFmpeg's numbers for the transfer functions
_WHITE_NITS: Final = 400.0  # twice that of white paper, which leaves room for a brightly lit face
_KNEE: Final = 0.6  # of white; brighter light is compressed
_SDR_GAMMA: Final = 2.4
# BT.2020's primaries to BT.709's. Applied after the gamma, it is close enough for skin's colours.
_NARROWER_GAMUT: Final = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)


def _pq_nits(signal: Floats) -> Floats:
    power = signal ** (32 / 2523)
    ratio = (power - 107 / 128).clip(0) / (2413 / 128 - 2392 / 128 * power)
    return 10_000 * ratio ** (8192 / 1305)


def _hlg_nits(signal: Floats) -> Floats:
    """As on the reference display of 1,000 nits."""
    upper = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, upper) ** 1.2


def _sdr_levels(nits: Floats) -> Image:
    light, headroom = nits / _WHITE_NITS, 1 - _KNEE
    above = (light - _KNEE).clip(0)
    light = np.minimum(light, _KNEE) + headroom * above / (above + headroom)
    return (255 * light ** (1 / _SDR_GAMMA)).round().astype(np.uint8)


_SIGNALS: Final = np.linspace(0, 1, 256)
_LEVELS: Final = {_PQ: _sdr_levels(_pq_nits(_SIGNALS)), _HLG: _sdr_levels(_hlg_nits(_SIGNALS))}


def is_hdr(transfer: int) -> bool:
    return transfer in _LEVELS


def as_sdr(image: Image, transfer: int) -> Image:
    """Return an RGB image as it is, unless its transfer function is HDR's."""
    if not is_hdr(transfer):
        return image
    return cv2.transform(cv2.LUT(image, _LEVELS[transfer]), _NARROWER_GAMUT)
