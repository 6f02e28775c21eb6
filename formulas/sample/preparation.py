"""What is to be done to a table before a model sees it, parsed but not yet applied."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Literal, TypeAlias

from twicefit.formulas.common.errors import FormulaError, InputError, nearest
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.declarations import ScaleDeclaration, split_reason
from twicefit.formulas.language.spellings import column_meant
from twicefit.formulas.language.terms import parse_expression
from twicefit.formulas.language.trees import as_number, operands, sources, with_operands


@dataclass(frozen=True, kw_only=True)
class Items:
    """A scale's items, by their names in the data."""

    declared: ScaleDeclaration
    is_reversed: Mapping[str, bool]


Definition: TypeAlias = s.Expression | Items


@dataclass(frozen=True)
class Criterion:
    """A condition that a row must meet, and the author's reason for it."""

    condition: s.Expression
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class Preparation:
    names: Sequence[str] = ()
    """The file's columns, then the defined ones."""
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    """Each after those that it uses."""
    criteria: tuple[Criterion, ...] = ()
    complete: tuple[s.Expression, ...] = ()
    """Variables of other models, in whose columns a row must be complete too."""
    duplicates: Literal["drop", "keep"] | None = None
    sort: str | None = None

    @property
    def expressions(self) -> list[s.Expression]:
        """All that the definitions and criteria evaluate."""
        defining = (part for each in self.definitions.values() for part in parts_of(each))
        return [*defining, *(criterion.condition for criterion in self.criteria)]

    def uses_of_file(self, expression: s.Expression) -> list[s.Expression]:
        """Return expressions that show which of the file's columns are used, and how."""
        if isinstance(expression, s.IfElse):  # A result is handed on as it is, number or group.
            return [use for part in operands(expression) for use in self.uses_of_file(part)]
        return [self._in_file(expression)]

    def _in_file(self, expression: s.Expression) -> s.Expression:
        match expression:
            case s.Name(column) if column in self.definitions:
                return s.Number(1)
            case s.IsMissing(s.Name() as operand):
                return s.AsFactor(self._in_file(operand))
        return with_operands(expression, [*map(self._in_file, operands(expression))])

    def behind(self, names: Iterable[str]) -> set[str]:
        """Return these columns, and all that they are made from."""
        found = set(names)
        for name in reversed(list(self.definitions)):
            if name in found:
                found.update(sources_of(self.definitions[name]))
        return found


def prepare(
    columns: Sequence[str],
    *,
    define: Mapping[str, str] = {},
    scale: Mapping[str, str] = {},
    where: Sequence[str] = (),
    complete: Sequence[str] = (),
    duplicates: Literal["drop", "keep"] | None = None,
    sort: str | None = None,
) -> Preparation:
    names = dict.fromkeys(columns)
    for name in (*scale, *define):
        if not name.strip():
            raise FormulaError("A new column has no name. Put one before the '='.")
        if name in names:
            holder = "a column of the data" if name in columns else "the name of a scale"
            raise FormulaError(
                f"{name!r} is already {holder}, and no column is overwritten. Give the new one "
                f"another name, such as {name + '_new'!r}."
            )
        names[name] = None
    definitions: dict[str, Definition] = {}
    for name, text in scale.items():
        declared = ScaleDeclaration.of(name, text)
        with blaming_definition(name, is_scale=True):
            definitions[name] = _items(declared, names)
    for name, text in define.items():
        with blaming_definition(name):
            definitions[name] = _defining(text, names)
    if sort is not None and sort not in names:
        remedy = nearest(sort, names, kind="columns")
        raise FormulaError(f"{sort!r}, named for the order of the rows, is not a column. {remedy}")
    return Preparation(
        names=tuple(names),
        definitions=_in_order(definitions),
        criteria=tuple(_criterion(text, names) for text in where),
        complete=tuple(parse_expression(text, names) for text in complete),
        duplicates=duplicates,
        sort=sort,
    )


def parts_of(definition: Definition) -> list[s.Expression]:
    if isinstance(definition, Items):
        return [as_number(s.Name(item)) for item in definition.is_reversed]
    return [definition]


def sources_of(definition: Definition) -> list[str]:
    return [name for part in parts_of(definition) for name in sources(part)]


@contextmanager
def blaming_definition(name: str, *, is_scale: bool = False) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        place = "the scale" if is_scale else "the definition of"
        raise FormulaError(f"In {place} {name!r}: {error}") from None


def _defining(text: str, names: Collection[str]) -> s.Expression:
    expression = parse_expression(text, names, may_recode=True)
    if isinstance(expression, s.Polynomial | s.Spline | s.AsFactor):
        raise FormulaError(
            "poly(), bs() and factor() belong in the formula, where they take a defined column "
            "like any other. To make groups here, use ifelse() or cut()."
        )
    return expression


def _criterion(text: str, names: Collection[str]) -> Criterion:
    condition, reason = split_reason(text)
    expression = parse_expression(condition, names, may_recode=True)
    if isinstance(expression, s.Polynomial | s.Spline | s.AsFactor):
        raise FormulaError(f"{condition} is neither true nor false. Write one such as age >= 18.")
    return Criterion(expression, reason)


def _items(declared: ScaleDeclaration, names: Collection[str]) -> Items:
    is_reversed: dict[str, bool] = {}
    for typed, reverses in declared.keyed_items:
        if (item := column_meant(typed, names)) is None:
            remedy = nearest(typed, names, kind="columns")
            if typed[0] in "−–—":
                remedy = f"{typed[0]!r} is a typographic sign. Type - in its place."
            elif len(parts := typed.replace("+", " ").split()) > 1 and parts[-1] in names:
                remedy = "Put commas between the items."
            elif len(ends := re.split(r"\s*[-:–]\s*", typed)) == 2 and set(ends) <= set(names):
                remedy = "List every item, with commas between them."
            raise FormulaError(f"The item {typed!r} is not a column. {remedy}")
        if item in is_reversed:
            raise FormulaError(f"The item {item!r} is listed twice. List each once.")
        is_reversed[item] = reverses
    return Items(declared=declared, is_reversed=is_reversed)


def _in_order(definitions: Mapping[str, Definition]) -> dict[str, Definition]:
    needs = {
        name: [source for source in sources_of(definition) if source in definitions]
        for name, definition in definitions.items()
    }
    try:
        return {name: definitions[name] for name in TopologicalSorter(needs).static_order()}
    except CycleError as error:
        first, *others = map(repr, reversed(error.args[1]))
        raise FormulaError(
            f"The definitions are circular: {first} is made from "
            f"{', which is made from '.join(others)}. Make it from columns of the data."
        ) from None
