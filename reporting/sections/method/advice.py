"""Notes to the author, which are not handed in."""

from collections.abc import Iterable, Sequence

from twicefit.formulas.language.syntax import Name
from twicefit.formulas.language.trees import variable_text
from twicefit.formulas.sample.variables import FactorVariable, Variable
from twicefit.reporting.document.blocks import Paragraph
from twicefit.reporting.document.text import Text, join, say, styled
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import some_of
from twicefit.validation.analysis import Analysis


def notes_to_author(analyses: Sequence[Analysis], names: Names) -> list[Paragraph]:
    """Return doubts about how the data were read, and what only the author can add."""
    models = [each.fit.model for each in analyses]
    gaps = ", why values may be missing," if any(m.sample.n_missing for m in models) else ""
    prompt = (
        f"For the author to add: how the sample size was chosen{gaps} and whether "
        f"{'this' if len(models) == 1 else 'each'} analysis was planned or exploratory."
    )
    codes = dict.fromkeys(name for each in analyses for name in each.descriptives.possible_codes)
    variables = {variable.name: variable for model in models for variable in model.variables}
    doubts = join([_possible_codes(codes, names), *map(_case_twins, variables.values())])
    asides = [Paragraph(doubts, key="reading", role="aside")] if doubts else []
    return [*asides, Paragraph(prompt, role="prompt")]


def _possible_codes(candidates: Iterable[str], names: Names) -> Text:
    codes = [name for name in candidates if not names.unit(name)]
    if not codes:
        return Text()
    return say(
        "{columns} only a few whole numbers and {was} taken as numeric. If the numbers are "
        "codes for groups, write {remedy}.",
        columns=f"The column {codes[0]} holds"
        if len(codes) == 1
        else "The columns " + some_of(codes, "column") + " hold",
        was="was" if len(codes) == 1 else "were",
        remedy=styled(f"factor({variable_text(Name(codes[0]))})", "code"),
    )


def _case_twins(variable: Variable) -> Text:
    seen: dict[str, str] = {}
    for level in variable.levels if isinstance(variable, FactorVariable) else ():
        if (twin := seen.setdefault(level.casefold(), level)) != level:
            return say(
                "The levels “{twin}” and “{level}” of {name} differ only in case and were kept "
                "apart. If they are one group, correct the data.",
                twin=twin,
                level=level,
                name=variable.name,
            )
    return Text()
