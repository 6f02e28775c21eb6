"""The size and place of each panel, in points, worked out before anything is drawn.

matplotlib's constrained layout fits panels into a given size. Here the size follows from the
lettering, which also decides the number of columns and where pages break. Constrained layout would
also measure every panel twice more, which makes a small report take over half as long again.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from twicefit.reporting.document.plots import Panel, Plot, Tags

from . import lettering
from .lettering import LABEL_SIZE, SMALL_SIZE
from .scales import AxisScale, scale

WIDTH = 468  # The text of a letter page with APA's margins.
TALLEST = 525  # Leaves room on the page for a title and a note.
TICK = 6  # From the axis to its tick labels.
GAP = 5
_EDGE = 2
NARROWEST = 20
_MOST_COLUMNS = 3
_AXES_HEIGHT = {1: 156, 2: 135, 3: 85}
_KEY_WIDTH = 4.5 * SMALL_SIZE  # A legend entry's symbol and the space around it.


@dataclass(frozen=True)
class Key:
    """A legend. It sits above its panel, where it can hide no data."""

    title: str
    labels: dict[str, str]
    """Each layer's label, and the same wrapped."""
    columns: int
    height: float


@dataclass(frozen=True)
class FramedPanel:
    """A panel and the space that its lettering takes on each side."""

    panel: Panel
    x: AxisScale
    y: AxisScale
    x_label: str
    y_label: str
    key: Key | None
    left: float
    """The same for all the panels of a column."""
    right: float
    bottom: float
    height: float
    title: str

    @property
    def above_x_label(self) -> float:
        return self.bottom - GAP - lettering.height(self.x_label, LABEL_SIZE)

    @property
    def beside_y_label(self) -> float:
        return self.left - _EDGE - lettering.height(self.y_label, LABEL_SIZE)

    @property
    def under_title(self) -> float:
        return GAP + (self.key.height if self.key else 0)

    @property
    def top(self) -> float:
        title = lettering.height(self.title, LABEL_SIZE) + GAP if self.title else 0
        return self.under_title + 2 + title


@dataclass(frozen=True)
class Sheet:
    rows: list[list[FramedPanel]]
    columns: int
    key: Key | None
    """The legend that all the panels share."""

    @property
    def height(self) -> float:
        return sum(map(row_height, self.rows)) + (self.key.height if self.key else 0)


def row_height(row: list[FramedPanel]) -> float:
    return sum(max(getattr(f, side) for f in row) for side in ("top", "height", "bottom"))


def sheet(plot: Plot) -> Sheet:
    columns = max(1, min(plot.columns, len(plot.panels), _MOST_COLUMNS))
    keys = [key for panel in plot.panels if (key := _key(panel, WIDTH - 100))]
    shared = keys[0] if len(keys) > 1 and all(key == keys[0] for key in keys) else None
    height = _AXES_HEIGHT[columns] + plot.growth
    needs = [_frame(panel, columns, height, 0, has_key=False).left for panel in plot.panels]
    if columns > 1 and max(needs) > 0.62 * WIDTH / columns:  # Too little would be left for data.
        return sheet(replace(plot, columns=columns - 1))
    frames = [
        _frame(panel, columns, height, max(needs[index % columns :: columns]), has_key=not shared)
        for index, panel in enumerate(plot.panels)
    ]
    rows = [frames[start : start + columns] for start in range(0, len(frames), columns)]
    return Sheet(rows, columns, shared)


def pages(plot: Plot) -> Iterator[Sheet]:
    """Share the rows of panels, or a long list of categories, among sheets that fit a page."""
    whole = sheet(plot)
    parts = [part for row in whole.rows for frame in row for part in _parts(frame)]
    whole = sheet(replace(plot, panels=tuple(parts))) if len(parts) > len(plot.panels) else whole
    page = replace(whole, rows=[])
    for row in whole.rows:
        if page.rows and page.height + row_height(row) > TALLEST:
            yield page
            page = replace(whole, rows=[])
        page.rows.append(row)
    yield page


def _parts(frame: FramedPanel) -> list[Panel]:
    count = math.ceil(frame.height / max(TALLEST - frame.top - frame.bottom, 200))
    if count == 1 or not frame.panel.y.categories:
        return [frame.panel]
    ticks = frame.y.ticks
    size = math.ceil(len(ticks) / count)
    stretches = [ticks[start : start + size] for start in range(0, len(ticks), size)]
    axes = [replace(frame.panel.y, limits=(s[0] - 0.5, s[-1] + 0.5)) for s in stretches]
    return [replace(frame.panel, y=axis) for axis in axes]


def _frame(
    panel: Panel, columns: int, height: float, least_left: float, *, has_key: bool
) -> FramedPanel:
    cell = WIDTH / columns
    y = scale(panel, "y", 0.36 * cell if panel.y.categories else height)
    if panel.y.categories:
        tallest = max(map(lettering.height, y.labels), default=0)
        height = max(80, len(y.ticks) * (tallest + (12 if len(panel.y.categories) < 12 else 4)))
    y_label = lettering.axis_title(panel.y.label, height + 8)
    widest = max(map(lettering.width, y.labels), default=0)
    y_lettering = _EDGE + lettering.height(y_label, LABEL_SIZE) + GAP + widest + TICK
    left, right = max(least_left, y_lettering), 10.0
    x = scale(panel, "x", max(cell - left - right, NARROWEST))
    if x.ticks and not x.is_turned:
        overhang = lettering.width(x.labels[-1]) / 2 + 2
        right = max(right, overhang - (1 - x.share(x.ticks[-1])) * (cell - left - overhang))
    x_label = lettering.axis_title(panel.x.label, cell - left + right - 4)
    depth = max(map(lettering.width if x.is_turned else lettering.height, x.labels), default=0)
    bottom = TICK + depth + GAP + lettering.height(x_label, LABEL_SIZE) + GAP
    key = _key(panel, cell - left) if has_key else None
    title = lettering.wrapped(panel.title or "", cell - left - right, LABEL_SIZE, most_lines=3)
    return FramedPanel(panel, x, y, x_label, y_label, key, left, right, bottom, height, title)


def _key(panel: Panel, room: float) -> Key | None:
    names = [x.label for x in panel.layers if not isinstance(x, Tags) and x.label]
    labels = {name: lettering.wrapped(name, room - _KEY_WIDTH, most_lines=3) for name in names}
    if not labels:
        return None
    shown = list(labels.values())
    for rows in range(1, len(shown) + 1):
        count = math.ceil(len(shown) / rows)
        # matplotlib fills the columns in turn, and the first ones take any extra entries.
        size, extra = divmod(len(shown), count)
        starts = [index * size + min(index, extra) for index in range(count + 1)]
        stacks = ["\n".join(shown[starts[i] : starts[i + 1]]) for i in range(count)]
        if sum(lettering.width(stack) + _KEY_WIDTH for stack in stacks) <= room:
            break
    title = lettering.wrapped(panel.legend_title or "", room, most_lines=2)
    lines = max(map(lettering.height, stacks)) + lettering.height(title)
    return Key(title, labels, count, 1.12 * lines + GAP)
