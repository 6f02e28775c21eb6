"""Place short texts beside their points, clear of each other and of the panel's edges."""

from collections.abc import Iterator

import numpy as np

from twicefit.formulas.common.arrays import Flags, Floats
from twicefit.reporting.document.plots import Line, Points, Tags
from twicefit.reporting.document.text import printable

from . import lettering
from .layout import FramedPanel

_NEAR = 3.5
_COMPASS = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_DISTANCES = np.repeat([_NEAR, 11, 20, 32, 46, 64], len(_COMPASS))
_DIRECTIONS = np.resize(_COMPASS, (len(_DISTANCES), 2))
_STEPS = _DIRECTIONS * (_DISTANCES / np.hypot(*_DIRECTIONS.T))[:, None]
_ALONG_POINTER = np.linspace(0.15, 1, 8)[:, None, None]
_OVERHANG = 6


def placed(
    frame: FramedPanel, width: float, height: float
) -> Iterator[tuple[str, tuple[float, float], tuple[float, float], bool]]:
    """Yield each text, its point, the offset to its centre, and whether it needs a pointer."""
    size = np.array([width, height])
    low, high = np.transpose([frame.x.limits, frame.y.limits])

    def on_page(*kinds: type[Points | Line | Tags]) -> Floats:
        layers = [np.c_[x.x, x.y] for x in frame.panel.layers if isinstance(x, kinds)]
        return np.asarray((np.vstack(layers) - low) / (high - low) * size)

    layers = [layer for layer in frame.panel.layers if isinstance(layer, Tags)]
    tags = [(t, x, y) for tag in layers for t, x, y in zip(tag.texts, tag.x, tag.y, strict=True)]
    if not tags:
        return
    ink, named = on_page(Points, Line, Tags), on_page(Tags)
    guarded = named  # The named points and their pointers, which matter more than other ink.
    boxes: list[tuple[Floats, Floats]] = []
    for (text, x, y), point in zip(tags, named, strict=True):
        if not _within(point, size / 2, size / 2 + 1):
            continue
        half = np.array([lettering.width(printable(text)) + 3, lettering.SMALL_SIZE + 1]) / 2
        centres = point + _STEPS + _DIRECTIONS * half
        pointers = point + _STEPS * _ALONG_POINTER
        is_free = ((centres >= half) & (centres <= size + _OVERHANG - half)).all(axis=1)
        cost = _DISTANCES + 40.0 * _covered(guarded, centres, half)
        close = ink[_within(ink, point, _DISTANCES[-1] + 2 * half)]
        cost += 7 * np.minimum(_covered(close, centres, half), 12)
        for centre, other_half in boxes:
            is_free &= ~_within(centres, centre, half + other_half)
            cost += 40 * _within(pointers, centre, other_half).any(axis=0)
        if is_free.any():
            best = np.where(is_free, cost, np.inf).argmin()
            boxes.append((centres[best], half))
            guarded = np.vstack([guarded, pointers[:-2, best]])
            across, up = centres[best] - point
            yield printable(text), (x, y), (across, up), bool(_DISTANCES[best] > _NEAR)


def _within(points: Floats, centre: Floats, half: Floats) -> Flags:
    is_across = abs(points[..., 0] - centre[..., 0]) < half[0]
    return np.asarray(is_across & (abs(points[..., 1] - centre[..., 1]) < half[1]))


def _covered(points: Floats, centres: Floats, half: Floats) -> Floats:
    return np.asarray(_within(points[:, None], centres, half + 1).sum(axis=0))
