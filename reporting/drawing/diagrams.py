"""Path diagrams: boxes sized to their lettering, and arrows whose labels hide nothing."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from twicefit.formulas.common.arrays import Floats
from twicefit.reporting.document.plots import Arrow, Box, Diagram
from twicefit.reporting.document.text import printable

from . import lettering
from .layout import TALLEST, WIDTH
from .lettering import LABEL_SIZE, SMALL_SIZE

_ARROW = {"arrowstyle": "-|>", "color": "black", "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
_NARROWEST_TEXT, _WIDEST_TEXT = 64, 100
_PADDING = 6
_MARGIN = 4
_BETWEEN_ROWS = 22
_SPARE_ROWS = 1.6
_SHORTEST_ARROW = 56
_CLEAR_OF_TIP = 10.0
_SHARES = np.linspace(0, 1, 201)[:, None]
_LABEL_PLACES = sorted(np.linspace(0.14, 0.86, 37).tolist(), key=lambda share: abs(share - 0.5))


@dataclass(frozen=True, eq=False)
class Patch:
    """Some lettering and the rectangle around it, in points."""

    text: str
    centre: Floats
    half: Floats

    def overlaps(self, other: Patch) -> bool:
        return bool((np.abs(self.centre - other.centre) < self.half + other.half).all())

    def touches(self, line: Floats) -> bool:
        points = line[0] + _SHARES * (line[1] - line[0])
        return bool((np.abs(points - self.centre) < self.half).all(axis=1).any())

    def widened(self, margin: float) -> Patch:
        return replace(self, half=self.half + margin)

    def edge(self, towards: Floats) -> Floats:
        step = towards - self.centre
        return np.asarray(self.centre + step / (np.abs(step) / self.half).max())


@dataclass(frozen=True)
class Arrangement:
    boxes: dict[Box, Patch]
    lines: dict[Arrow, Floats]
    labels: dict[Arrow, Patch]


def fill(figure: Figure, diagram: Diagram) -> None:
    placed = arranged(diagram)
    patches = [*placed.boxes.values(), *placed.labels.values()]
    bottom = min(each.centre[1] - each.half[1] for each in patches) - _MARGIN
    top = max(each.centre[1] + each.half[1] for each in patches) + _MARGIN
    figure.set_size_inches(WIDTH / 72, (top - bottom) / 72)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(bottom, top))
    axes.set_axis_off()
    for box in placed.boxes.values():
        (left, low), (width, height) = box.centre - box.half, 2 * box.half
        axes.add_patch(Rectangle((left, low), width, height, fc="white", ec="black", lw=0.9))
        axes.text(box.centre[0], box.centre[1], box.text, size=LABEL_SIZE, ha="center", va="center")
    for tail, tip in placed.lines.values():
        axes.annotate("", (tip[0], tip[1]), (tail[0], tail[1]), arrowprops=_ARROW, zorder=2)
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 3}
    for label in placed.labels.values():
        axes.text(
            label.centre[0], label.centre[1], label.text, ha="center", va="center", bbox=backing
        )


def arranged(diagram: Diagram) -> Arrangement:
    grid = _Grid(diagram)
    boxes = {box: grid.patch(box, box.place) for box in diagram.boxes if box.place}
    lines = {
        arrow: _between(boxes[arrow.start], boxes[arrow.end], list(boxes.values()))
        for arrow in diagram.arrows
        if isinstance(arrow.end, Box)
    }
    taken: list[Patch] = []
    for box in diagram.boxes:
        if box.place is None:
            met = {a: lines[a.end] for a in diagram.arrows if isinstance(a.end, Arrow)}
            choices = [grid.patch(box, place) for place in grid.spare_places()]
            boxes[box], own = _moderator(choices, met, list(boxes.values()), list(lines.values()))
            lines |= own
            taken += [Patch("", line[1], np.full(2, _CLEAR_OF_TIP)) for line in own.values()]
    taken += boxes.values()
    labels: dict[Arrow, Patch] = {}
    for arrow in sorted(lines, key=lambda each: _length(lines[each])):
        others = [line for each, line in lines.items() if each is not arrow]
        labels[arrow] = _label(arrow, lines[arrow], others, [*taken, *labels.values()])
    return Arrangement(boxes, lines, labels)


class _Grid:
    """Gives all the boxes one size, with as many lines as a page has room for."""

    def __init__(self, diagram: Diagram) -> None:
        heights = [box.place[1] for box in diagram.boxes if box.place]
        spare = _SPARE_ROWS if len(heights) < len(diagram.boxes) else 0
        self._rows = min(heights) - spare, max(heights) + spare
        most_pitch = TALLEST / (max(heights) - min(heights) + spare + 1)
        most_lines = int((most_pitch - 3 * _PADDING) / lettering.height("x", LABEL_SIZE))
        self._texts = {
            box: lettering.wrapped(
                box.text, _WIDEST_TEXT, LABEL_SIZE, most_lines=min(max(most_lines, 2), 6)
            )
            for box in diagram.boxes
        }
        texts = self._texts.values()
        width = max(_NARROWEST_TEXT, *(lettering.width(text, LABEL_SIZE) for text in texts))
        height = max(20, *(lettering.height(text, LABEL_SIZE) for text in texts))
        self._half = np.array([width, height]) / 2 + _PADDING
        tallest_label = max(len(arrow.lines) for arrow in diagram.arrows) * SMALL_SIZE
        self._pitch = min(2 * self._half[1] + _BETWEEN_ROWS + tallest_label, most_pitch)

    def patch(self, box: Box, place: tuple[float, float]) -> Patch:
        inset = self._half[0] + _MARGIN
        centre = np.array([inset + place[0] * (WIDTH - 2 * inset), place[1] * self._pitch])
        return Patch(self._texts[box], centre, self._half)

    def spare_places(self) -> list[tuple[float, float]]:
        lowest, highest = self._rows
        heights = np.arange(highest, lowest - 0.01, -0.4).tolist()
        return [(across / 6, up) for up in heights for across in range(7)]


def _moderator(
    choices: list[Patch], met: dict[Arrow, Floats], boxes: list[Patch], lines: list[Floats]
) -> tuple[Patch, dict[Arrow, Floats]]:
    """Choose the place whose arrows are short, square to their paths, and cross the least."""

    def cost(line: Floats, path: Floats) -> float:
        crossings = sum(_cross(line, other) for other in lines if other is not path)
        slant = abs(np.diff(line, axis=0)[0] @ np.diff(path, axis=0)[0])
        slant /= _length(line) * _length(path)
        cramped = max(_SHORTEST_ARROW - _length(line), 0)
        hits = sum(box.widened(_PADDING).touches(line) for box in boxes)
        return float(20 * hits + 3 * crossings + 3 * slant**4 + cramped / 3 + _length(line) / 150)

    def arrows(box: Patch) -> dict[Arrow, Floats]:
        best = {}
        for arrow, path in met.items():
            tips = [
                path[0] + share * (path[1] - path[0]) for share in (0.5, 0.38, 0.62, 0.28, 0.72)
            ]
            options = [np.array([box.edge(tip), tip]) for tip in tips]
            best[arrow] = options[np.argmin([cost(line, path) for line in options])]
        return best

    roomy = {box: box.widened(2 * _PADDING) for box in choices}
    free = [
        (box, arrows(box))
        for box, around in roomy.items()
        if not any(map(around.overlaps, boxes)) and not any(map(around.touches, lines))
    ]
    return min(free, key=lambda each: sum(cost(each[1][arrow], met[arrow]) for arrow in met))


def _length(line: Floats) -> float:
    return math.dist(*line)


def _cross(one: Floats, other: Floats) -> bool:
    def separates(line: Floats, points: Floats) -> bool:
        (x, y), offsets = line[1] - line[0], points - line[0]
        return bool(np.prod(offsets @ (-y, x)) < 0)

    return separates(one, other) and separates(other, one)


def _between(start: Patch, end: Patch, boxes: list[Patch]) -> Floats:
    def aim(box: Patch, other: Patch) -> Floats:
        """Meet a box of a tall stack at its side, so as to miss its neighbours."""
        is_stacked = sum(each.centre[0] == box.centre[0] for each in boxes) > 2
        side = np.sign(other.centre[0] - box.centre[0])
        return box.centre + np.array([side * box.half[0], 0]) if is_stacked else box.centre

    first, last = aim(start, end), aim(end, start)
    return np.array(
        [
            start.edge(last) if first is start.centre else first,
            end.edge(first) if last is end.centre else last,
        ]
    )


def _label(arrow: Arrow, line: Floats, others: list[Floats], patches: list[Patch]) -> Patch:
    """Set a label on its own line, as near the middle as it can be while it covers nothing."""
    text = "\n".join(map(printable, arrow.lines))
    half = np.array([lettering.width(text), lettering.height(text)]) / 2 + 3
    choices = [Patch(text, line[0] + share * (line[1] - line[0]), half) for share in _LABEL_PLACES]
    return min(
        choices,
        key=lambda each: 10 * sum(map(each.overlaps, patches)) + sum(map(each.touches, others)),
    )
