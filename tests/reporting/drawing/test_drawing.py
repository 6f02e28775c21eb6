import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import twicefit
from support import sample_documents as sample
from support.command import PENGUINS, run
from twicefit.reporting.document.plots import (
    Axis,
    Band,
    Intervals,
    Line,
    Panel,
    Plot,
    Points,
    Tags,
    is_alike,
)
from twicefit.reporting.drawing import canvas, draw, workers
from twicefit.reporting.drawing.reduction import reduced, shows_density
from twicefit.reporting.drawing.scales import scale
from twicefit.validation.crosscheck import together

LONG = "Mean weekly hours of unpaid care given to relatives who live outside the household"


def panel(*layers, x=None):
    return Panel(x=x or Axis(label="X"), y=Axis(label="Y"), layers=layers)


def plot(*panels, columns=1):
    return Plot(panels=panels, columns=columns)


def lettering(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    return [(text, Text.get_window_extent(text, renderer)) for text in dict.fromkeys(texts)]


HUDDLE = np.array([0, 1, 1, 1.001, 1.002, 1.003])
LEGEND = [Line(x=HUDDLE, y=HUDDLE * i, series=i, label=f"{LONG[: 9 * i]} {i}") for i in range(9)]
CROWDED = {
    "every layer": sample.every_layer(),
    "long labels": plot(
        sample.categories([LONG, "x" * 70, "$a$"]), sample.scatter(9, x_label=LONG * 2)
    ),
    "many groups": plot(
        sample.categories([f"School {i}" for i in range(60)], horizontal=False),
        sample.categories([LONG, "b", "Unemployed"] * 2, horizontal=False),
        columns=2,
    ),
    "long legend": plot(panel(*LEGEND), panel(*LEGEND[:3]), columns=2),
    "huddled tags": plot(
        panel(Tags(x=HUDDLE, y=HUDDLE, texts=tuple(f"row {i}" for i in range(6))))
    ),
    "dates": plot(
        *(
            panel(Points(x=18_250 + HUDDLE * days, y=HUDDLE), x=Axis(label="Day", is_date=True))
            for days in (0.001, 0.2, 2, 25, 500, 50_000)
        ),
        columns=3,
    ),
    "huge numbers": plot(
        *[panel(Points(x=1.7e12 + HUDDLE * 1e5, y=HUDDLE * 1e-17))] * 3, columns=3
    ),
}


@pytest.mark.parametrize("name", CROWDED)
def test_text_is_legible_inside_the_figure_and_clear_of_other_text(name):
    figure = draw(CROWDED[name])
    texts = lettering(figure)
    page = figure.bbox.padded(1)
    for text, box in texts:
        assert 8 <= text.get_fontsize() <= 14
        assert page.contains(*box.min), text
        assert page.contains(*box.max), text
    assert [
        (a, b) for (a, p), (b, q) in combinations(texts, 2) if p.padded(-1).overlaps(q.padded(-1))
    ] == []
    legends = [axes.get_legend().get_window_extent() for axes in figure.axes if axes.get_legend()]
    assert not any(legend.overlaps(axes.bbox) for legend in legends for axes in figure.axes)


def test_every_tag_finds_a_place():
    assert len(draw(CROWDED["huddled tags"]).axes[0].texts) == 6


def test_labels_are_literal():
    texts = draw(sample.every_layer()).axes[2].get_legend().get_texts()
    assert [text.get_text() for text in texts] == ["_ctl", "$10 to $20", "tier $$"]
    assert not any(text.get_parse_math() for text in texts)


def test_the_users_settings_neither_change_nor_matter():
    small = plot(sample.scatter(5))
    usual = canvas.pictures(small)
    theirs = {"font.size": 30, "text.usetex": True, "axes.grid": True, "figure.autolayout": True}
    with mpl.rc_context(theirs):
        before = dict.copy(mpl.rcParams)
        assert canvas.pictures(small) == usual
        assert max(text.get_fontsize() for text, _ in lettering(draw(small))) < 14
        assert dict.copy(mpl.rcParams) == before


def test_threads_draw_the_same_and_leave_the_settings_as_they_were():
    plots = [plot(sample.scatter(5, seed)) for seed in range(4)]
    before = dict.copy(mpl.rcParams)
    with ThreadPoolExecutor(4) as threads:
        drawn = list(threads.map(canvas.pictures, plots))
    assert dict.copy(mpl.rcParams) == before
    assert drawn == [canvas.pictures(each) for each in plots]


@pytest.mark.parametrize(
    ("limits", "is_date", "labels"),
    [
        ((-1.1, 1.1), False, ["−1.0", "−0.5", "0.0", "0.5", "1.0"]),
        ((0, 3e6), False, ["0", "1 million", "2 million", "3 million"]),
        ((1990, 2020), False, ["1990", "1995", "2000", "2005", "2010", "2015", "2020"]),
        ((18262, 20100), True, ["2020", "2021", "2022", "2023", "2024", "2025"]),  # Days from 1970.
        ((18200, 18330), True, ["Nov\n2019", "Dec\n", "Jan\n2020", "Feb\n", "Mar\n"]),
        (
            (18261.9, 18262.1),
            True,
            ["22:00\nDec 31, 2019", "23:00\n", "00:00\nJan 01, 2020", "01:00\n", "02:00\n"],
        ),
    ],
)
def test_ticks_are_written_out(limits, is_date, labels):
    assert scale(panel(x=Axis(label="", limits=limits, is_date=is_date)), "x", 300).labels == labels


@pytest.mark.parametrize("start", [-1e7, -719_162, -30_000.3, 0, 18_250.7, 2_932_000, 1e7])
def test_date_ticks_lie_on_the_axis_at_any_span(start):
    for span in np.geomspace(1e-7, 1e7, 30):
        axis = Axis(label="", limits=(start, start + span), is_date=True)
        found = scale(panel(x=axis), "x", 300)
        assert all(start <= tick <= start + span for tick in found.ticks)
        if abs(start) < 1e5 and 1e-4 < span < 1e6:
            assert len(found.ticks) > 1


@pytest.mark.parametrize("n", [0, 1, 7000])
@pytest.mark.parametrize("value", [0, 1e300, 1e-300, np.nan, np.inf])
def test_degenerate_values_still_draw(n, value):
    x = np.full(n, value, float)
    few = x[:2]
    layers = (
        *(Points(x=x, y=x), Line(x=x, y=x), Band(x=x, low=x, high=x)),
        *(
            Intervals(positions=few, estimates=few, low=few, high=few),
            Tags(x=few, y=few, texts=("a", "b")[:n]),
        ),
    )
    assert canvas.pictures(plot(panel(*layers)))[0].png.startswith(b"\x89PNG")


def test_a_density_accounts_for_every_point_and_keeps_the_outliers():
    x, y = np.random.default_rng(1).normal(size=(2, 100_000))
    x[:2], y[:2] = (9, 4), (0, -4.2)
    crowd = plot(panel(Points(x=x, y=y), Points(x=x[:3], y=y[:3], series=1)))
    cloud, marked = reduced(crowd).panels[0].layers
    expected = np.histogram2d(y, x, [cloud.y_edges, cloud.x_edges])[0]
    assert shows_density(crowd)
    assert np.array_equal(cloud.counts[cloud.counts > 0], expected[cloud.counts > 0])
    assert 0 <= cloud.counts.sum() + len(cloud.x) - len(x) <= 4  # An extreme may be in both.
    assert {(9, 0), (4, -4.2)} <= set(zip(cloud.x, cloud.y, strict=True))
    assert len(marked.x) == 3
    assert not shows_density(plot(sample.scatter(5000)))


def test_a_thinned_line_keeps_its_spikes_and_breaks():
    x = np.linspace(0, 1, 200_000)
    y = np.sin(x)
    y[777], y[100_000] = 5, np.nan
    (line,) = reduced(plot(panel(Line(x=x, y=y)))).panels[0].layers
    assert len(line.x) < 6100
    assert (np.nanmax(line.y), line.x[0], line.x[-1]) == (5, 0, 1)
    assert set(line.x[np.isnan(line.y)]) == {x[100_000]}


def test_a_tall_plot_is_shared_among_pages():
    pages = canvas.pictures(plot(sample.categories([f"Term {i}" for i in range(80)])))
    assert len(pages) == 3
    assert all(page.height < 7.5 for page in pages)


def test_drawing_starts_no_process_unless_asked(monkeypatch):
    workers.stop()
    monkeypatch.setattr(subprocess, "Popen", pytest.fail)
    assert len(workers.draw_all([plot(sample.scatter(5))])()) == 1


def test_a_worker_draws_the_same_ends_with_its_input_and_is_not_missed(monkeypatch):
    small = plot(sample.scatter(5))
    expected = [canvas.pictures(small)]
    workers.stop()
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    workers.start(leave_a_core=True)
    try:
        with monkeypatch.context() as patch:
            patch.setattr(canvas, "pictures", pytest.fail)
            assert workers.draw_all([small])() == expected
        (worker,) = workers._workers
        worker.stdin.close()
        assert worker.wait(30) == 0
        assert workers.draw_all([small])() == expected
    finally:
        workers.stop()


@pytest.mark.parametrize("formula", ["body_mass_g ~ flipper_length_mm + species", "sex ~ island"])
@pytest.mark.parametrize("threaded_from", [0, 10**9])
def test_the_command_draws_each_figure_once_and_as_the_api_does(
    formula, threaded_from, monkeypatch, tmp_path
):
    monkeypatch.setattr(together, "_CELLS_WORTH_A_THREAD", threaded_from)
    options = {"family": "binomial"} if formula.startswith("sex") else {}
    twicefit.fit(formula, PENGUINS, **options).report(tmp_path / "api.md")
    asked, ask = [], workers._ask
    monkeypatch.setattr(workers, "_ask", lambda plot: asked.append(plot) or ask(plot))
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    workers.start(leave_a_core=True)
    try:
        flags = [f"--{name}={value}" for name, value in options.items()]
        assert run("report", PENGUINS, formula, *flags, "-o", tmp_path / "command.md").status == 0
    finally:
        workers.stop()
    by_api, by_command = (
        [path.read_bytes() for path in sorted(tmp_path.glob(f"{name}*/*.png"))]
        for name in ("api", "command")
    )
    assert by_command == by_api
    assert len(asked) == len(by_api) > 1


def test_a_plot_that_differs_in_one_number_or_word_is_not_taken_for_one_drawn_ahead():
    def made(last=3.0, label="x"):
        points = Points(x=np.array([1.0, 2.0, last]), y=np.ones(3))
        return Plot(panels=(Panel(x=Axis(label=label), y=Axis(label="y"), layers=(points,)),))

    assert is_alike(made(), made())
    assert not is_alike(made(), made(last=3.1))
    assert not is_alike(made(), made(label="z"))
    assert not is_alike(made(), Plot(panels=made().panels * 2))


def test_whole_numbers_get_a_cell_each():
    ages = np.arange(12_000) % 60 + 18.0
    points = Points(x=ages, y=np.arange(12_000) // 60 / 7)
    panel = Panel(x=Axis(label="Age"), y=Axis(label="Time"), layers=(points,))
    (cloud,) = reduced(Plot(panels=(panel,))).panels[0].layers
    assert cloud.counts.sum(axis=0)[:60].tolist() == [200] * 60


@pytest.mark.parametrize(
    "title",
    [
        "Male Mortality\n(Deaths per 100,000)",
        "Chemically Measured\nIron Content",
        "Mean Posttreatment\nAlkaline Phosphatase (U/L)",
    ],
)
def test_an_axis_title_breaks_before_its_unit_or_in_the_middle(title):
    up = Axis(label=title.replace("\n", " "))
    drawn, _ = canvas.figure(plot(Panel(x=Axis(label="X"), y=up, layers=(LEGEND[1],))))
    assert drawn.axes[0].get_ylabel() == title


def test_points_of_no_series_are_grey_dots():
    drawn, _ = canvas.figure(plot(panel(Points(x=HUDDLE, y=HUDDLE, series=2, is_grey=True))))
    (dots,) = drawn.axes[0].get_lines()
    assert (dots.get_marker(), dots.get_color()) == ("o", "#888888")
