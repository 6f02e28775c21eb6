"""What became of a mediation's indirect effects without the flagged rows."""

from twicefit.formulas.inference.mediation import PathEffect, PathEffectKind
from twicefit.formulas.resampling.indirect import Mediation, MediationRow
from twicefit.reporting.document.text import Text, as_text, join
from twicefit.reporting.sections.mediation.wording import PathWording, shown
from twicefit.reporting.sections.results.sensitivity import CHANGES
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names

_MOST_PATHS_QUOTED = 1


def indirect_clauses(mediation: Mediation, names: Names) -> list[Text]:
    """Tell a mediation's own question without the flagged rows, and a total effect that changes."""
    words = PathWording(mediation, names)
    totals = [each for each in _retested(words, mediation, "total") if "remained" not in each[0]]
    # A moderated total effect has a test at each value, which the text does not conclude from.
    totals = [] if words.found.moderator else totals
    return [*_own_question(words, mediation), *(_path_effect(words, *each) for each in totals)]


def _retested(
    words: PathWording, mediation: Mediation, kind: PathEffectKind
) -> list[tuple[str, PathEffect, MediationRow]]:
    reported = {effect.term: effect for effect in words.effects(kind)}
    return [
        (_verb(_sign(mediation.rows[effect]), _sign(row)), effect, row)
        for row in mediation.without_flagged
        if (effect := reported.get(row.term))
    ]


def _own_question(words: PathWording, mediation: Mediation) -> list[Text]:
    kind: PathEffectKind = "index" if words.found.moderator else "indirect"
    # A moderator of several groups has an index for each, which would need a table.
    if len(words.effects(kind)) > len(words.found.routes) * len(words.parts):
        return []
    retested = _retested(words, mediation, kind)
    changed = [each for each in retested if "remained" not in each[0]]
    if len(retested) > _MOST_PATHS_QUOTED and not changed:
        noun = "indices of moderated mediation" if kind == "index" else "indirect effects"
        is_any = any(_sign(row) for _, _, row in retested)
        held = f"the same {noun} were significant"
        return [as_text(held if is_any else f"the {noun} remained nonsignificant")]
    return [_path_effect(words, verb, effect, row) for verb, effect, row in changed or retested]


def _sign(row: MediationRow) -> int:
    """Return the side of 0 on which the interval lies, or 0 if it holds 0."""
    return ((row.conf_low or 0) > 0) - ((row.conf_high or 0) < 0)


def _verb(before: int, after: int) -> str:
    if before == after:
        return "remained significant" if after else "remained nonsignificant"
    return "was " + CHANGES["reversed" if after else "lost"] if before else "became significant"


def _path_effect(words: PathWording, verb: str, effect: PathEffect, row: MediationRow) -> Text:
    has_route = len(words.found.routes) > 1 and effect.kind != "total"
    name = [
        "the index of moderated mediation"
        if effect.kind == "index"
        else f"the {effect.kind} effect",
        words.through(effect.routes[0]) if has_route else None,
        words.compared(effect.part) if len(words.parts) > 1 else None,
    ]
    size, _, low, high = shown(row, words.decimals[effect])
    numbers = apa.stat("*b*", size) + ", " + apa.interval(low, high, words.level)
    return join([*name, verb, "(" + numbers + ")"])
