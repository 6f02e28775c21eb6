"""R's coding of terms: which factors get contrasts, and the design columns that follow."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import product

from twicefit.formulas.language.trees import quoted
from twicefit.formulas.sample.variables import FactorVariable, Variable

from .records import INTERCEPT, DesignColumn, Term


def every_level(
    terms: Sequence[tuple[int, ...]], factors: Collection[int]
) -> list[tuple[bool, ...]]:
    """Say, for each variable of each term, whether it is a factor with a column for every level.

    A factor gets contrasts if the rest of its term lies within an earlier term. Without an
    intercept, the first factor of all gets every level.

    >>> every_level([(), (0,), (0, 1)], factors={0, 1})
    [(), (False,), (True, False)]
    """
    owes_intercept = bool(terms[0])
    earlier: list[int] = [0]
    flags = []
    for term in terms:
        bits = sum(1 << position for position in term)
        missed = {bits & ~other for other in earlier}
        row = []
        for position in term:
            has_contrasts = position in factors and not missed.isdisjoint((0, 1 << position))
            if position in factors and owes_intercept:
                has_contrasts = owes_intercept = False
            row.append(position in factors and not has_contrasts)
        flags.append(tuple(row))
        earlier.append(bits)
    return flags


def design_columns(terms: Sequence[Term]) -> tuple[DesignColumn, ...]:
    """List the columns as `model.matrix` does: a term's first variable varies fastest."""
    columns = []
    uses: Counter[str] = Counter()
    for term in terms:
        choices = list(map(_parts, term.variables, term.every_level))
        for backwards in product(*reversed(choices)):
            parts = backwards[::-1]
            name = ":".join(map(part_name, term.variables, parts)) or INTERCEPT
            while uses[name]:  # A data column may be called "g[b]", or "(Intercept)".
                name = quoted(name, "`")
            uses[name] += 1
            columns.append(DesignColumn(name=name, term=term, parts=parts))
    return tuple(columns)


def part_label(variable: Variable, part: int) -> str:
    """Return the level, or the number of the basis column; nothing for a plain number."""
    if isinstance(variable, FactorVariable):
        return variable.levels[part]
    return str(part + 1) if variable.values.shape[1] > 1 else ""


def part_name(variable: Variable, part: int) -> str:
    label = part_label(variable, part)
    return f"{variable.name}[{label}]" if label else variable.name


def _parts(variable: Variable, has_every_level: bool) -> range:
    if isinstance(variable, FactorVariable):
        return range(0 if has_every_level else 1, len(variable.levels))
    return range(variable.values.shape[1])
