"""Path diagrams: boxes sized to their lettering, and arrows whose labels hide nothing."""

from __future__ import annotations

from dataclasses import dataclass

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
    backing = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
    for label in placed.labels.values():
        axes.text(
            label.centre[0], label.centre[1], label.text, ha="center", va="center", bbox=backing
        )


def arranged(diagram: Diagram) -> Arrangement:
    boxes = _boxes(diagram)
    lines: dict[Arrow, Floats] = {}
    for arrow in diagram.arrows:
        start = boxes[arrow.start]
        if isinstance(arrow.end, Box):
            lines[arrow] = _between(start, boxes[arrow.end], list(boxes.values()))
        else:
            tip = lines[arrow.end].mean(axis=0)
            lines[arrow] = np.array([start.edge(tip), tip])
    labels: dict[Arrow, Patch] = {}
    for arrow in sorted(lines, key=lambda each: float(np.hypot(*np.diff(lines[each], axis=0)[0]))):
        others = [line for each, line in lines.items() if each is not arrow]
        labels[arrow] = _label(arrow, lines[arrow], others, [*boxes.values(), *labels.values()])
    return Arrangement(boxes, lines, labels)


def _boxes(diagram: Diagram) -> dict[Box, Patch]:
    """Give all the boxes one size, with as many lines as a page has room for."""
    rows = max(box.up for box in diagram.boxes) - min(box.up for box in diagram.boxes)
    tallest_label = max(len(arrow.lines) for arrow in diagram.arrows) * SMALL_SIZE
    most_pitch = TALLEST / (rows + 1)
    most_lines = int((most_pitch - 3 * _PADDING) / lettering.height("x", LABEL_SIZE))
    texts = {
        box: lettering.wrapped(
            box.text, _WIDEST_TEXT, LABEL_SIZE, most_lines=min(max(most_lines, 2), 6)
        )
        for box in diagram.boxes
    }
    width = max(_NARROWEST_TEXT, *(lettering.width(text, LABEL_SIZE) for text in texts.values()))
    height = max(20, *(lettering.height(text, LABEL_SIZE) for text in texts.values()))
    half = np.array([width, height]) / 2 + _PADDING
    pitch = min(2 * half[1] + _BETWEEN_ROWS + tallest_label, most_pitch)
    inset = half[0] + _MARGIN
    return {
        box: Patch(text, np.array([inset + box.across * (WIDTH - 2 * inset), box.up * pitch]), half)
        for box, text in texts.items()
    }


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
