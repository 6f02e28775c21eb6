"""Place short texts beside their points, clear of each other and of the panel's edges."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..plots import Points, Tags
from ..text import printable
from . import lettering
from .layout import Frame

_NEAR = 3.5
_DISTANCES = (_NEAR, 12, 22, 34, 48, 64)
_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1))


def placed(
    frame: Frame, width: float, height: float
) -> Iterator[tuple[str, tuple[float, float], tuple[float, float], bool]]:
    """Yield each text, its point, the offset to its centre, and whether it needs a pointer."""

    def on_page(layer: Points | Tags) -> np.ndarray:
        (x0, x1), (y0, y1) = frame.x.limits, frame.y.limits
        shares = np.column_stack([(layer.x - x0) / (x1 - x0), (layer.y - y0) / (y1 - y0)])
        return shares * (width, height)

    layers = [layer for layer in frame.panel.layers if isinstance(layer, Tags)]
    if not layers:
        return
    dots = np.vstack([on_page(x) for x in frame.panel.layers if isinstance(x, Points | Tags)])
    taken: list[tuple[float, float, float]] = []
    tall = lettering.SMALL_SIZE + 1
    for layer in layers:
        for text, x, y, (left, up) in zip(
            layer.texts, layer.x, layer.y, on_page(layer), strict=True
        ):
            wide = lettering.width(printable(text)) + 2
            if not (0 <= left <= width and 0 <= up <= height):
                continue
            best, best_cost = None, math.inf
            for distance, (dx, dy) in product(_DISTANCES, _DIRECTIONS):
                step = distance / math.hypot(dx, dy)
                cx, cy = left + dx * (step + wide / 2), up + dy * (step + tall / 2)
                inside = wide / 2 <= cx <= width + 6 - wide / 2 and tall / 2 <= cy <= height
                if distance >= best_cost or not inside:
                    continue
                if any(abs(cx - a) < (wide + w) / 2 and abs(cy - b) < tall for a, b, w in taken):
                    continue
                hidden = (abs(dots[:, 0] - cx) < wide / 2 + 1) & (
                    abs(dots[:, 1] - cy) < tall / 2 + 1
                )
                cost = distance + 10 * min(int(hidden.sum()), 4)
                if cost < best_cost:
                    best, best_cost = (cx, cy, distance), cost
            if best:
                taken.append((best[0], best[1], wide))
                yield printable(text), (x, y), (best[0] - left, best[1] - up), best[2] > _NEAR
