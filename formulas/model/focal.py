"""What a name given to `--focal` refers to, however it was spelled."""

import re
from collections.abc import Collection

from twicefit.formulas.common.errors import InputError
from twicefit.formulas.language.terms import parse_formula
from twicefit.formulas.language.trees import variable_name
from twicefit.formulas.sample.variables import Variable

from .records import Model, Term

_NO_COLUMN = "any outcome"


def terms_named(name: str, model: Model) -> set[Term]:
    """Return the terms that have this name, or a coefficient, variable or column of this name."""
    wanted = spelling(as_in_model(name, model))
    found = {column.term for column in model.columns if spelling(column.name) == wanted}
    for term in model.terms:
        parts = (part for v in term.variables for part in (v.name, *v.sources))
        if wanted in map(spelling, (term.name, *parts)):
            found.add(term)
    return found


def variable_named(name: str, model: Model) -> Variable | None:
    """Return the first predictor that has this name, or is made from this column alone."""
    wanted = spelling(as_in_model(name, model))
    for variable in model.variables:
        names = (
            [variable.name, *variable.sources] if len(variable.sources) == 1 else [variable.name]
        )
        if wanted in map(spelling, names):
            return variable
    return None


def as_in_model(name: str, model: Model) -> str:
    """Spell a term as the model does, which writes center(x) as scale(x, scale = FALSE)."""
    spelled = _respelled(name, model.sample.columns)
    is_known = spelling(spelled) in (spelling(term.name) for term in model.terms)
    return spelled if is_known else name


def name_among(name: str, known: Collection[str], columns: Collection[str]) -> str:
    """Before there is a model: the known name that this spells, or names a coefficient of."""
    if name in known:
        return name
    by_spelling = {tuple(spelling(each)): each for each in known}
    for typed in (name, re.sub(r"\[[^:]*\]$", "", name)):
        for spelled in (typed, _respelled(typed, columns)):
            if found := by_spelling.get(tuple(spelling(spelled))):
                return found
    return name


def spelling(name: str) -> list[str]:
    """Disregard spaces, backticks and the order of an interaction's parts."""
    return sorted(re.sub(r"[\s`]", "", name).replace("'", '"').split(":"))


def _respelled(name: str, columns: Collection[str]) -> str:
    if name in columns:
        return name
    try:
        parsed = parse_formula(f"`{_NO_COLUMN}` ~ 0 + {name}", [_NO_COLUMN, *columns])
    except InputError:
        return name
    terms = parsed.steps[0].terms
    if len(terms) != 1:
        return name
    return ":".join(variable_name(parsed.variables[position]) for position in terms[0])
