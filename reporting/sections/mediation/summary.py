"""The Summary's line on a mediation."""

from twicefit.formulas.resampling.indirect import Mediation
from twicefit.reporting.document.text import Text, join
from twicefit.reporting.style import apa
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import semicolons, sentence, some_of

from .effects import MOST_TOLD, by_setting, for_part, moderation
from .wording import PathWording


def mediation_summary(mediation: Mediation, names: Names) -> Text:
    words = PathWording(mediation, names)
    ends = f"from {words.predictor} to {words.outcome}"
    if words.effects("index", "difference"):
        return _moderated(words, ends)
    indirect, direct = words.effects("indirect"), words.effects("direct")
    told = sorted(indirect, key=lambda each: not words.excludes_zero(each))[:MOST_TOLD]
    clauses = [
        words.sized(each, words.through(each.routes[0]) + for_part(words, each.part))
        for each in told
    ]
    parts: list[Text | str] = [sentence(f"the indirect effect {ends} was " + semicolons(clauses))]
    if not any(map(words.excludes_zero, indirect)):
        parts.append(
            "This was not statistically significant."
            if len(indirect) == 1
            else "None was statistically significant."
        )
    if len(direct) == 1:
        parts.append(sentence("the direct effect was " + words.sized(direct[0])))
    return join([*parts, _rest(len(indirect) - len(told), "indirect effect")])


def _moderated(words: PathWording, ends: str) -> Text:
    indices = words.effects("index", "difference")
    first = next(filter(words.excludes_zero, indices), indices[0])
    subject = f"the indirect effect {ends} {words.through(first.routes[0])}"
    sizes = [e for e in words.effects("indirect", part=first.part) if e.routes == first.routes]
    return join(
        [
            sentence(for_part(words, first.part).strip(), moderation(words, first, subject)),
            sentence("it was " + by_setting(words, sizes)) if len(sizes) <= MOST_TOLD else "",
            _rest(len(indices) - 1, "comparison"),
        ]
    )


def _rest(count: int, noun: str) -> str:
    return f"The Results give {apa.counted(count, f'other {noun}')}." if count else ""


def mediation_name(mediation: Mediation, names: Names) -> str:
    words = PathWording(mediation, names)
    through = some_of(list(map(names.variable, words.found.mediators)), "mediator")
    role = "mediators" if len(words.found.mediators) > 1 else "a mediator"
    return f"{through} as {role} of the association between {words.predictor} and {words.outcome}"
