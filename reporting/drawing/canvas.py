"""Turn a laid-out sheet into a matplotlib figure, and that into a PNG."""

import io
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import NullLocator
from PIL import Image

from twicefit.reporting.document.plots import Diagram, Plot, Points, Tags
from twicefit.reporting.document.species import SPECIES
from twicefit.reporting.document.text import printable

from . import Picture, diagrams, layout, marks, tags
from .fonts import families_for
from .layout import GAP, WIDTH, FramedPanel, Key, Sheet
from .lettering import LABEL_SIZE, SMALL_SIZE

_DPI = 200
_SETTINGS: dict[Any, Any] = {
    **{name: mpl.rcParamsDefault[name] for name in mpl.rcParamsDefault if name != "backend"},
    "font.size": SMALL_SIZE,
    "text.hinting": "no_hinting",  # It is slow, and made for screens of a third of this resolution.
    "text.parse_math": False,
    "axes.labelpad": GAP,
    "axes.labelsize": LABEL_SIZE,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titley": 1.0,  # A fixed place, so that no draw measures the axes to find one.
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "legend.labelspacing": 0.3,
    "legend.handlelength": 2.8,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    **{f"{side}tick.major.{name}": 3 for side in "xy" for name in ("size", "pad")},
    **{f"{side}tick.major.width": 0.7 for side in "xy"},
}
# Artists take their defaults from matplotlib's settings, which are one for the whole process, as
# are the warning filters and the open fonts. So threads draw in turn.
_DRAWING = threading.RLock()


class _Figure(Figure):
    def _repr_png_(self) -> bytes:
        """Show in a notebook, which knows how to show a figure only once pyplot is loaded."""
        png = io.BytesIO()
        self.savefig(png, format="png", dpi=110)
        return png.getvalue()


def figure(plot: Plot) -> tuple[Figure, frozenset[str]]:
    """Return the whole plot as one figure, and the characters that no font has."""
    with _our_settings(plot) as missing:
        return _diagram(plot.diagram) if plot.diagram else _figure(layout.sheet(plot)), missing


def pictures(plot: Plot) -> list[Picture]:
    with _our_settings(plot) as missing:
        if plot.diagram:
            drawn = _diagram(plot.diagram)
            return [Picture(_png(drawn), WIDTH / 72, drawn.get_figheight(), missing)]
        return [
            Picture(_png(_figure(sheet)), WIDTH / 72, sheet.height / 72, missing)
            for sheet in layout.pages(plot)
        ]


@contextmanager
def _our_settings(plot: Plot) -> Iterator[frozenset[str]]:
    texts: list[str | None] = []
    for panel in plot.panels:
        texts += [panel.title, panel.legend_title, panel.x.label, panel.y.label]
        texts += [*(panel.x.categories or ()), *(panel.y.categories or ())]
        for layer in panel.layers:
            texts += layer.texts if isinstance(layer, Tags) else [layer.label]
    if plot.diagram:
        texts += [box.text for box in plot.diagram.boxes]
        texts += [line for arrow in plot.diagram.arrows for line in arrow.lines]
    families, missing = families_for(printable("".join(filter(None, texts))))
    settings = {**_SETTINGS, "font.family": families}
    with _DRAWING, mpl.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield missing


def _png(drawn: Figure) -> bytes:
    drawn.set_dpi(_DPI)
    canvas = FigureCanvasAgg(drawn)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
    image = Image.frombuffer("RGBA", pixels.shape[1::-1], pixels, "raw", "RGBA", 0, 1)
    # A palette makes the file a third of the size, and quicker to compress.
    image = image.convert("RGB")
    sample = image.resize((image.width // 2, image.height // 2), Image.Resampling.NEAREST)
    image = image.quantize(
        palette=sample.quantize(method=Image.Quantize.FASTOCTREE), dither=Image.Dither.NONE
    )
    image.putpalette([255 if value > 250 else value for value in image.getpalette() or ()])
    png = io.BytesIO()
    image.save(png, "png", compress_level=4, dpi=(_DPI, _DPI))
    return png.getvalue()


def _diagram(diagram: Diagram) -> Figure:
    drawn = _Figure()
    diagrams.fill(drawn, diagram)
    return drawn


def _figure(sheet: Sheet) -> Figure:
    drawn = _Figure(figsize=(WIDTH / 72, sheet.height / 72))
    cell = WIDTH / sheet.columns
    ceiling = sheet.height - (sheet.key.height if sheet.key else 0)
    symbols: dict[str, tuple[Artist, ...]] = {}
    for row in sheet.rows:
        height, top = max(frame.height for frame in row), max(frame.top for frame in row)
        for index, frame in enumerate(row):
            width = max(cell - frame.left - frame.right, layout.NARROWEST)
            left, bottom = index * cell + frame.left, ceiling - top - height
            box = (left / WIDTH, bottom / sheet.height, width / WIDTH, height / sheet.height)
            axes = drawn.add_axes(box)
            _letter(axes, frame, width, height)
            symbols |= _fill(axes, frame, width, height)
            if frame.key:
                _legend(axes, frame.key, symbols, "lower left", (0, 1 + GAP / height))
        ceiling -= layout.row_height(row)
    if sheet.key:
        corner = (min(sheet.rows[0][0].left, 95) / WIDTH, 1 - 3 / sheet.height)
        _legend(drawn, sheet.key, symbols, "upper left", corner)
    for text in drawn.findobj(Text):
        if SPECIES.fullmatch(text.get_text()):
            text.set_fontstyle("italic")
    return drawn


def _letter(axes: Axes, frame: FramedPanel, width: float, height: float) -> None:
    axes.set(xlim=frame.x.limits, ylim=frame.y.limits)
    for axis, scale in ((axes.xaxis, frame.x), (axes.yaxis, frame.y)):
        axis.set_minor_locator(NullLocator())
        axis.set_ticks(scale.ticks, scale.labels, rotation=90 if scale.is_turned else 0)
    axes.set_xlabel(frame.x_label)
    axes.set_ylabel(frame.y_label)
    # Fixed places, so that no draw measures the tick labels to find them.
    axes.xaxis.set_label_coords(0.5, -frame.above_x_label / height)
    axes.yaxis.set_label_coords(-frame.beside_y_label / width, 0.5)
    if frame.title:
        axes.set_title(frame.title, fontsize=LABEL_SIZE, pad=frame.under_title)


def _fill(
    axes: Axes, frame: FramedPanel, width: float, height: float
) -> dict[str, tuple[Artist, ...]]:
    """Draw the layers, and return the legend's symbols by label."""
    symbols: dict[str, tuple[Artist, ...]] = defaultdict(tuple)
    crowd = sum(len(layer.x) for layer in frame.panel.layers if isinstance(layer, Points))
    for layer in frame.panel.layers:
        if not isinstance(layer, Tags):
            symbols[layer.label or ""] += (marks.add(axes, layer, crowd),)
    pointer = {"arrowstyle": "-", "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2, "color": "#555555"}
    for text, point, offset, is_far in tags.placed(frame, width, height):
        axes.annotate(
            text,
            point,
            offset,
            textcoords="offset points",
            ha="center",
            va="center",
            zorder=6,
            arrowprops=pointer if is_far else None,
        )
    return symbols


def _legend(
    owner: Axes | Figure,
    key: Key,
    symbols: dict[str, tuple[Artist, ...]],
    corner: Any,
    at: tuple[float, float],
) -> None:
    shown = [name for name in key.labels if name in symbols]
    handles: list[Any] = [symbols[name] for name in shown]
    owner.legend(
        handles,
        [key.labels[name] for name in shown],
        title=key.title or None,
        ncols=key.columns,
        loc=corner,
        bbox_to_anchor=at,
        alignment="left",
    )
