"""What a report calls the variables: the user's labels, else the file's, else the column names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from twicefit.formulas.data.table import Column, NumericColumn
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import operands, sources, variable_text
from twicefit.formulas.sample.variables import Variable
from twicefit.reporting.document.species import with_species_marked

from .apa import MINUS, plain
from .known_units import is_unit
from .levels import PROPER_WORD
from .nouns import head, is_a, is_plural, without_article

# A scale's anchors ("1 = low"), its range ("1-7") and a year are not units.
_LABEL_WITH_UNIT = re.compile(
    r"(?P<label>.+?)(?P<gap>\s*)\((?:in )?(?P<unit>(?![\d\s.–-]+\))(?!\d+ to )[^()=;]{1,30})\)"
)
# In "children (0–5)" and "age (0–10)" the range is not that of a rating.
_LABEL_WITH_SCALE = re.compile(
    r"(?P<label>(?!number of |.*\b(aged?|grade|year|wave)\b).+) "
    r"\((?P<unit>(?P<low>\d{1,3}) ?([–-]|to) ?([3-9]|\d{2,3}))\)"
)
_IS_RATED = (
    "(score|rating|scale)s?|index|symptoms|problems|attitudes|beliefs|feelings|skills|difficulties"
)
_HIGHEST_FLOOR = 10
"""A range that starts higher, as in "employment (15–64)", is more likely one of ages."""
_IS_A_SENTENCE = re.compile(
    r".* .*[?!].*|.*[a-z]{3}\. [A-Z].* .*|(\S+ ){3,}\S*[a-z]{2}\.|(\S+ ){10,}.*", re.S
)
SAYS_PERCENT = re.compile(r"(?i)(the )?percent(age)? (?!points?\b)")
CODE_BEFORE_WORD = re.compile(r"\d_(?=[a-zA-Z]{2})")
_ENOUGH_ROWS = 1000
_FUNCTIONS = {
    "log": "log {}",
    "log2": "base-2 log {}",
    "log10": "base-10 log {}",
    "sqrt": "square-root {}",
    "abs": "absolute {}",
}
_POWERS = {1: "{}", 2: "{} squared", 3: "{} cubed"}
_RELATIONS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "<": "<", ">": ">"}
_OPPOSITES = {"==": "!=", "<": ">=", ">": "<="}
_OPPOSITES |= {opposite: relation for relation, opposite in _OPPOSITES.items()}


@dataclass(frozen=True, kw_only=True)
class VariableNames:
    columns: Mapping[str, Column] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    """By column, or by "column[level]". A label may end in its unit: "birth weight (lb)"."""
    units: Mapping[str, str] = field(default_factory=dict)

    def column(self, name: str) -> str:
        """Name a data column in running text."""
        label = typeset(self._label_and_unit(name)[0])
        if _IS_A_SENTENCE.fullmatch(label):
            return f"“{label}”"
        return without_article(label)

    def wording(self, name: str) -> str | None:
        """Return a file's label that is too much of a sentence to serve as a name."""
        column = self.columns.get(name)
        label = column.label if column and name not in self.labels else None
        return label if label and label != name and _IS_A_SENTENCE.fullmatch(label) else None

    def unit(self, name: str) -> str | None:
        if getattr(self.columns.get(name), "is_time", False):
            return self.units.get(name, "days")  # Whatever the label says, times are held in days.
        label, unit = self._label_and_unit(name)
        return self.units.get(name) or unit or ("%" if self._is_in_percent(name, label) else None)

    def _is_in_percent(self, name: str, label: str) -> bool:
        """A column that is called a percentage may yet hold proportions."""
        column = self.columns.get(name)
        if not (SAYS_PERCENT.match(label) and isinstance(column, NumericColumn)):
            return False
        return bool((column.values[:_ENOUGH_ROWS] > 1).any())

    def is_date(self, name: str) -> bool:
        column = self.columns.get(name)
        return isinstance(column, NumericColumn) and column.is_date

    def unit_of(self, variable: Variable) -> str | None:
        """Return a variable's unit: centring keeps the column's, and other transforms lose it."""
        match variable.expression:
            case s.Name(column) | s.Scale(s.Name(column), scale=False) | s.AsFactor(s.Name(column)):
                return self.unit(variable.name) or self.unit(column)
        is_given = variable.name in self.labels or variable.name in self.units
        return self.unit(variable.name) if is_given else None

    def variable(self, variable: Variable) -> str:
        """Name a variable, which may be a transformed column, in running text."""
        if variable.name in self.labels or self.event_level(variable):
            return self.column(variable.name)
        match expression := variable.expression:
            case s.Polynomial():
                return f"{self.expression(expression.operand)} polynomial"
            case s.Spline():
                return f"{self.expression(expression.operand)} spline"
        return self.expression(expression)

    def expression(self, expression: s.Expression) -> str:
        """
        >>> names = VariableNames(labels={"x": "age"})
        >>> names.expression(s.Arithmetic("^", s.Name("x"), s.Number(2)))
        'age squared'
        """
        match expression:
            case s.Name(column):
                return self.column(column)
            case s.String(text):
                return text[2:] if CODE_BEFORE_WORD.match(text) else text
            case s.Number(value):
                return plain(value, 15)
            case s.AsFactor(operand) | s.Arithmetic("+", s.Name() as operand, s.Number(0)):
                return self.expression(operand)
            case s.Function(name, s.Name() as operand) if name in _FUNCTIONS:
                inner = self.expression(operand)
                return type(inner)(_FUNCTIONS[name].format(inner))  # It keeps the article.
            case s.Function("log1p", s.Name() as operand):
                return f"log ({self.expression(operand)} + 1)"
            case s.Function(name, s.Arithmetic("+", s.Name() as operand, s.Number(shift))) if (
                name in _FUNCTIONS and name.startswith("log")
            ):
                return _FUNCTIONS[name].format(f"({self.expression(operand)} + {plain(shift, 15)})")
            case s.Scale(s.Name() | s.Function() as operand, True, divides):
                return f"{'standardized' if divides else 'centered'} {self.expression(operand)}"
            case s.Arithmetic("^", s.Name() | s.Scale() | s.Function("log") as base, s.Number(k)):
                return power(self.expression(base), k)
            case s.Condition():
                return self._condition(expression)
        return self._as_typed(expression)

    def event_level(self, outcome: Variable) -> str | None:
        """Return the level that a logistic model counts, where its outcome is a bare column."""
        match outcome.expression:
            case s.Condition("==", (s.Name(column), s.String(level))) if column == outcome.name:
                return level
        return None

    def _condition(self, condition: s.Condition) -> str:
        operator, parts = condition.operator, condition.operands
        if operator == "!":
            inner = parts[0]
            if isinstance(inner, s.Condition) and inner.operator in _OPPOSITES:
                opposite: Any = _OPPOSITES[inner.operator]
                return self._condition(replace(inner, operator=opposite))
            return f"not {self._enclosed(inner)}"
        if operator == "%in%":
            return f"{self.expression(parts[0])} = {' or '.join(map(self.expression, parts[1:]))}"
        word = _RELATIONS.get(operator) or ("and" if operator == "&" else "or")
        return f" {word} ".join(map(self._enclosed, parts))

    def _enclosed(self, part: s.Expression) -> str:
        is_compound = isinstance(part, s.Condition) and part.operator in ("&", "|", "%in%")
        return f"[{self.expression(part)}]" if is_compound else self.expression(part)

    def _as_typed(self, expression: s.Expression) -> str:
        """Write arithmetic as the formula does, with labels in place of the columns."""
        columns = sources(expression)
        text = variable_text(_renamed(expression, {c: f"v{i}_" for i, c in enumerate(columns)}))
        text = text[2:-1] if text.startswith("I(") else text
        text = text.replace(" - ", f" {MINUS} ").replace(" * ", " × ")
        placeholders = {f"v{i}_": self.column(column) for i, column in enumerate(columns)}
        return re.sub(r"v\d+_", lambda found: placeholders.get(found[0], found[0]), text)

    def _label_and_unit(self, name: str) -> tuple[str, str | None]:
        column = self.columns.get(name)
        given = self.labels.get(name) or (
            column.label if column and not self.wording(name) else None
        )
        if given and name not in self.labels:
            given = _in_running_text(given)
        scale = _LABEL_WITH_SCALE.fullmatch(self.labels.get(name, ""))
        if scale and _is_a_scale(scale["label"], int(scale["low"])):
            return scale["label"], scale["unit"]
        split = _LABEL_WITH_UNIT.fullmatch(given or name)
        # The user's own brackets hold a unit; a file's may hold a remark, such as "recoded".
        has_unit = split and (name in self.labels or is_unit(split["unit"]))
        if split and has_unit and (given or (column and split["gap"])):
            return split["label"], split["unit"]
        return given or as_words(name), None


def _is_a_scale(label: str, low: int) -> bool:
    return is_a(_IS_RATED, head(label)) or (low <= _HIGHEST_FLOOR and not is_plural(label))


def typeset(label: str) -> str:
    """Curl an apostrophe, as the report's own are, and mark the name of a species."""
    label = with_species_marked(label)
    return re.sub(r"(?<=[^\W\d])'(?=s\b|t\b)|(?<=[a-z]s)'(?= \w)", "’", label)


def _in_running_text(label: str) -> str:
    """Drop the capital that opens a file's label, unless it may begin a name: "Beck Inventory"."""
    first, _, rest = label.partition(" ")
    is_sentence_case = first.istitle() and first.isalpha() and not re.search(r"\b[A-Z][a-z]", rest)
    is_name = len(first) == 1 or PROPER_WORD.fullmatch(first)
    return label[0].lower() + label[1:] if is_sentence_case and not is_name else label


def as_words(column: str) -> str:
    """
    >>> [as_words(name) for name in ("Price", "debt_to_income", "body_mass_g", "GPA")]
    ['price', 'debt to income', 'body_mass_g', 'GPA']
    """
    words = re.split("[_.]", column)
    if all(re.fullmatch("[A-Za-z][a-z]{3,}|(?i:age|sex|to|of|in|per)", word) for word in words):
        return " ".join(word if PROPER_WORD.fullmatch(word) else word.lower() for word in words)
    return column


def power(base: str, exponent: float) -> str:
    if exponent in _POWERS:
        return _POWERS[int(exponent)].format(base)
    return f"{base} to the power {plain(exponent)}"


def _renamed(expression: s.Expression, names: Mapping[str, str]) -> s.Expression:
    inner = tuple(_renamed(operand, names) for operand in operands(expression))
    match expression:
        case s.Name(column):
            return s.Name(names[column])
        case s.Number() | s.String():
            return expression
        case s.Arithmetic():
            return replace(expression, left=inner[0], right=inner[1])
        case s.Condition():
            return replace(expression, operands=inner)
    return replace(expression, operand=inner[0])
