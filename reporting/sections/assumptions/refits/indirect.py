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
    """Tell a mediation's own question without the flagged rows, the changes first."""
    words = PathWording(mediation, names)
    kind: PathEffectKind = "index" if words.found.moderator else "indirect"
    reported = {effect.term: effect for effect in words.effects(kind)}
    # A moderator of several groups has an index for each, which would need a table.
    if len(reported) > len(words.found.routes) * len(words.parts):
        return []
    retested = [
        (_verb(_sign(mediation.rows[effect]), _sign(row)), effect, row)
        for row in mediation.without_flagged
        if (effect := reported.get(row.term))
    ]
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
    name = [
        "the index of moderated mediation" if effect.kind == "index" else "the indirect effect",
        words.through(effect.routes[0]) if len(words.found.routes) > 1 else None,
        words.compared(effect.part) if len(words.parts) > 1 else None,
    ]
    size, _, low, high = shown(row, words.decimals[effect])
    numbers = apa.stat("*b*", size) + ", " + apa.interval(low, high, words.level)
    return join([*name, verb, "(" + numbers + ")"])
