"""The path diagram: where each variable stands, and what each arrow says."""

import re
from collections import defaultdict
from collections.abc import Sequence

from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.paths import Path
from twicefit.formulas.inference.predictors import Groups, Setting, settings_of
from twicefit.reporting.document.blocks import Figure
from twicefit.reporting.document.plots import Arrow, Box, Diagram, Plot
from twicefit.reporting.document.text import Text, join, series
from twicefit.reporting.style import apa
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.stars import stars, stars_key

from .wording import PathWording

_MOST_LINES = 3
_IN_SERIES = {2: ((0.2, 2.0), (0.8, 2.0)), 3: ((0.0, 1.7), (0.5, 2.9), (1.0, 1.7))}
"""Places on an arch, so that an arrow between any two boxes misses the others."""


def path_diagram(words: PathWording) -> Figure | None:
    """Return nothing if there are more arrows or numbers than a page can keep apart."""
    found, places = words.found, _mediator_places(words)
    at = _shown_setting(words)
    slopes: dict[tuple[str, str], list[Path]] = defaultdict(list)
    interactions: dict[tuple[str, str], list[Path]] = defaultdict(list)
    for path in found.paths:
        if path.is_interaction or path.at in (None, at):
            kept = interactions if path.is_interaction else slopes
            kept[path.source.name, path.target.name].append(path)
    if not places or max(map(len, [*slopes.values(), *interactions.values()])) > _MOST_LINES:
        return None

    variables = (words.source, *found.mediators, found.fit.model.outcome)
    boxes = {
        variable.name: Box(text=words.names.axis(variable), place=place)
        for variable, place in zip(variables, [(0, 0), *places, (1, 0)], strict=True)
    }
    direct = (variables[0].name, variables[-1].name)
    arrows = {
        ends: Arrow(
            start=boxes[ends[0]],
            end=boxes[ends[1]],
            lines=_direct_lines(words, paths) if ends == direct else _lines(words, paths),
        )
        for ends, paths in slopes.items()
    }
    diagram = Diagram(boxes=tuple(boxes.values()), arrows=tuple(arrows.values()))
    if found.moderator:
        box = Box(text=words.names.axis(found.moderator.variables[0]))
        moderating = (
            Arrow(start=box, end=arrows[ends], lines=_lines(words, paths))
            for ends, paths in interactions.items()
        )
        diagram = Diagram(boxes=(*diagram.boxes, box), arrows=(*diagram.arrows, *moderating))
    used = {m for a in diagram.arrows for line in a.lines for m in re.findall(r"\*+", line)}
    told = (f"{_route(arrow)}, {', '.join(arrow.lines)}" for arrow in diagram.arrows)
    return Figure(
        key="mediation_diagram",
        title=apa.title_case(f"diagram of the paths from {words.predictor} to {words.outcome}"),
        plot=Plot(diagram=diagram),
        alt=f"A path diagram with these arrows: {'; '.join(told)}.",
        note=_note(words, at),
        specific_notes=(stars_key(used),) if used else (),
    )


def _route(arrow: Arrow) -> str:
    end = arrow.end.text if isinstance(arrow.end, Box) else f"the path from {_route(arrow.end)}"
    return f"{arrow.start.text} to {end}"


def _mediator_places(words: PathWording) -> Sequence[tuple[float, float]]:
    count = len(words.found.mediators)
    if words.found.moderator and count > 2:
        return ()
    if words.is_serial:
        return _IN_SERIES.get(count, ())
    if count == 1:
        moderated = {(p.source, p.target) for p in words.found.paths if p.is_interaction}
        # A moderator of several paths stands inside the triangle.
        return [(0.5, 1.6 + 0.8 * min(len(moderated), 2))]
    above, step = (count + 1) // 2, 2.0 if words.found.moderator else 1.3 if count == 2 else 1.0
    return [(0.5, row * step) for row in range(above, above - count - 1, -1) if row]


def _shown_setting(words: PathWording) -> Setting | None:
    moderator = words.found.moderator
    if moderator is None:
        return None
    settings = settings_of(moderator)
    return settings[0 if isinstance(moderator, Groups) else (len(settings) - 1) // 2]


def _lines(words: PathWording, paths: Sequence[Path]) -> tuple[str, ...]:
    return tuple(_starred(path.row, words.decimals[path]) for path in paths)


def _direct_lines(words: PathWording, paths: Sequence[Path]) -> tuple[str, ...]:
    totals = [_starred(e.test, words.decimals[e]) for e in words.effects("total") if e.test]
    if not totals:
        return _lines(words, paths)
    pairs = zip(_lines(words, paths), totals, strict=True)
    return tuple(f"{direct} ({total})" for direct, total in pairs)


def _starred(row: Estimate, places: int) -> str:
    return unmarked(apa.fixed(row.estimate, places)) + stars(row.p_value)


def _note(words: PathWording, at: Setting | None) -> Text:
    parts: list[Text | str] = ["Numbers are unstandardized coefficients."]
    if any(effect.test for effect in words.effects("total")):
        parts.append("The total effect is in parentheses, beside the direct effect.")
    if isinstance(words.found.predictor, Groups):
        order = ", from top to bottom," if len(words.parts) > 1 else ""
        compared = series(map(words.comparison, words.parts))
        parts.append(f"Paths from {words.predictor} are{order} for " + compared + ".")
    if at:
        parts.append(
            f"An arrow from {words.moderator} carries its interaction with the path that it meets, "
            f"whose own coefficient holds {words.where(at)}."
        )
        if isinstance(moderator := at.predictor, Groups):
            others = series(words.where(each) for each in settings_of(moderator)[1:])
            parts.append("Interactions are the differences from this " + others + ".")
    if words.covariates():
        parts.append("Covariates are not drawn.")
    return join(parts)
