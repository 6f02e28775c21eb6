"""Titles and headings for two groups that have and lack a thing."""

from twicefit.formulas.sample.variables import Variable

from .meanings import had_or_not
from .names import Names


def having(names: Names, variable: Variable, level: str) -> str:
    """Return "with diabetes" for a level that a table shows as a bare yes, or else nothing."""
    noun = names.frame(variable, level).noun
    is_bare = names.level(variable, level).casefold() in ("yes", "no")
    is_had = noun.startswith((f"{names.cases} with ", f"{names.cases} without "))
    is_said = is_bare and is_had and " = " not in noun
    return noun.removeprefix(f"{names.cases} ") if is_said else ""


def split_phrase(names: Names, variable: Variable, levels: list[str]) -> str:
    """End a title, where "death by diabetes" would name a cause. Nothing for other groups."""
    thing = had_or_not([having(names, variable, level) for level in levels])
    return f"for {names.cases} with and without {thing}" if thing else ""
