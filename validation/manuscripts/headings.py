"""What the columns of a table hold, and which of them make up one model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from .content import SPANNED, SUPERSCRIPTS
from .notation import INTERVAL_NAME, LEVEL, LONGEST_NAME, Role, Symbol, plain, symbol_ending
from .results import ESTIMATES

Bracket: TypeAlias = Literal["se", "sd", "df", "p", "statistic", "low"]

_INTERVAL = re.compile(rf"(?<![A-Za-z]){INTERVAL_NAME}(?![a-z])|(?i:conf\.? int)")
_LOW = re.compile(r"(?i:\b(?:LL|LLCI|LCL|LCI|LB|lower|low|lwr)\b)|\b2\.50? ?%|\[0\.025")
_HIGH = re.compile(r"(?i:\b(?:UL|ULCI|UCL|UCI|UB|upper|high|upr)\b)|\b97\.50? ?%|0\.975\]")
_TRAILING_BRACKET = re.compile(
    r"(.{1,80}?)(?: ?[(\[]([^()\[\]]{1,40})[)\]]| ?± ?(.{1,12})|, (9\d.{1,9}))"
)
_NOTE_MARKS = SUPERSCRIPTS.replace("²", "") + "*†‡§# "
_STATED_BRACKETS: dict[Bracket, str] = {
    "se": r"standard errors?|\bSEs?\b",
    "statistic": r"\b[tz][- ](?:statistics?|values?|ratios?)",
    "p": r"\bp[- ]values?",
    "low": r"confidence intervals?|\bCIs?\b",
}
_RATIOS = re.compile(r"(?i)(?:odds|hazard|risk|rate) ratio|relative risk")
_MODEL_NUMBER = re.compile(r"(?:Model|Step|Block) ?[\dIV]|\(\d\)\Z")
_OF_ONE_MODEL = re.compile(
    r"(?i:standardi[sz]ed|coefficients?|bootstrap|statistics|test|effect size)"
)


@dataclass(frozen=True, kw_only=True)
class ColumnHeading:
    position: int
    symbol: Symbol
    """An interval in one cell has the role of its lower limit."""
    bracket: Bracket | None = None
    """What follows the number in the cell, as in "0.52 (0.20)"."""
    level: float | None = None
    model: str = ""
    """The words above or before the statistic's name."""


def models_in(head: Sequence[Sequence[str]], width: int, about: str) -> list[list[ColumnHeading]]:
    """Group the columns. `about` is the caption and note, which may say what is in brackets."""
    stacks = _stacks(head, width)
    columns = [_heading(position, stacks[position]) for position in range(1, width)]
    roles = {column.symbol.role for column in columns if column}
    bracket = _stated_bracket(about)
    if not roles & {*ESTIMATES, "unnamed", "mean", "statistic"} and (
        bracket or (not roles and _has_unheaded_estimates(stacks, about))
    ):
        role: Role = "ratio" if _RATIOS.search(about) else "estimate"
        if not bracket and re.search(r"(?i)(?<!un)(?<!non-)standardi[sz]ed", about):
            role = "beta"
        symbol = Symbol(role=role, text="b")
        return [
            [ColumnHeading(position=n, symbol=symbol, bracket=bracket, model=" ".join(stacks[n]))]
            for n in range(1, width)
        ]
    models: list[list[ColumnHeading]] = []
    for column in filter(None, columns):
        last = models[-1][-1] if models else None
        is_pair = last and stacks[last.position] == stacks[column.position]
        if last and is_pair and last.symbol.role == column.symbol.role == "low":
            column = replace(column, symbol=Symbol(role="high", text="UL"))
        if column.symbol.role in ESTIMATES and not column.bracket:
            column = replace(column, bracket=bracket)
        if not models or _begins_model(column, models[-1]):
            models.append([])
        models[-1].append(column)
    return models


def _has_unheaded_estimates(stacks: Sequence[Sequence[str]], about: str) -> bool:
    """Columns headed only "Model 2" or by an outcome hold what the caption says."""
    has_models = any(_MODEL_NUMBER.match(text) for stack in stacks[1:] for text in stack)
    says_so = _RATIOS.search(about[:300]) or re.search(
        r"(?i)(?:regression|model) coefficients", about[:300]
    )
    return bool(says_so or (has_models and re.search(r"(?i)regress|predict|\bp ?<", about)))


def names_a_statistic(cell: str) -> bool:
    return _heading(0, [plain(cell)]) is not None


def _begins_model(column: ColumnHeading, model: Sequence[ColumnHeading]) -> bool:
    role, roles = column.symbol.role, [each.symbol.role for each in model]
    if role in ("low", "high", "se") and roles[-1] not in ("p", role):
        return False  # A second interval, such as that of β, is passed over.
    names = {each.model for each in model if each.model}
    # In a PDF, a heading over several columns may seem to stand over the first alone.
    is_other = bool(names) and not any(name.startswith(column.model) for name in names)
    return role in roles or (is_other and role not in ("low", "high"))


def _stacks(head: Sequence[Sequence[str]], width: int) -> list[list[str]]:
    """Return each column's headings, from the top."""
    stacks: list[list[str]] = [[] for _ in range(width)]
    for cells in head:
        text = ""
        for position, cell in enumerate(cells):
            text = text if cell == SPANNED else plain(cell)
            if text and (position == 0 or cell != SPANNED or text != plain(cells[0])):
                stacks[position].append(text)
    return stacks


def _heading(position: int, stack: Sequence[str]) -> ColumnHeading | None:
    whole = " ".join(stack)[-200:]
    stated = re.search(LEVEL, whole)
    level = float(stated["level"]) / 100 if stated and _INTERVAL.search(whole) else None
    leaf = stack[-1] if stack else ""
    for role, pattern in (("low", _LOW), ("high", _HIGH)):
        is_plain_word = leaf.lower() in ("low", "high") or len(leaf.split()) > 2
        is_limit = pattern.search(leaf) and not (_LOW.search(leaf) and _HIGH.search(leaf))
        if is_limit and (_INTERVAL.search(whole) or not is_plain_word):
            symbol = Symbol(role="low" if role == "low" else "high", text=leaf)
            return ColumnHeading(position=position, symbol=symbol, level=level)
    # A heading may run over two lines, or stand above the names of the models.
    for text, rest in [(whole, ""), *((each, leaf) for each in stack[-2:-1])]:
        found = _named(text.rstrip(_NOTE_MARKS))
        if found and (not rest or found[1] or found[0].role in ("ratio", "low")):
            symbol, bracket, before = found
            model = "" if _OF_ONE_MODEL.search(before) else f"{before} {rest}".strip()
            return ColumnHeading(
                position=position, symbol=symbol, bracket=bracket, level=level, model=model
            )
    return None


def _named(text: str) -> tuple[Symbol, Bracket | None, str] | None:
    """Return the statistic, what its cells have in brackets, and the words before its name."""
    bracket: Bracket | None = None
    if parts := _TRAILING_BRACKET.fullmatch(text):
        inside = (parts[2] or parts[3] or parts[4]).rstrip(_NOTE_MARKS)
        inner = symbol_ending(inside[-LONGEST_NAME:])
        if _INTERVAL.search(inside):
            bracket = "low"
        elif inner and inner.role in ("se", "sd", "df", "p", "statistic"):
            bracket = inner.role
        elif inner and inner.role in ESTIMATES and inner.text == inside:
            text = text if text.lower().startswith("exp") else inside
        if bracket:
            text = parts[1].rstrip(_NOTE_MARKS)
    symbol = symbol_ending(text[-LONGEST_NAME:])
    if symbol and symbol.role:
        return symbol, bracket, text[: -len(symbol.text)].strip()
    first, *rest = re.split(" (?:for|per|of) ", text, maxsplit=1)  # As in "HR for death".
    if rest and (symbol := symbol_ending(first[-LONGEST_NAME:])) and symbol.role in ESTIMATES:
        return symbol, bracket, ""
    if bracket == "low" and text:
        return Symbol(role="unnamed", text=text), bracket, text
    if bracket == "low" or (bracket is None and _INTERVAL.search(text[-30:])):
        return Symbol(role="low", text="CI"), None, ""
    return None


def _stated_bracket(about: str) -> Bracket | None:
    for bracket, name in _STATED_BRACKETS.items():
        where = r"(?:parenthes[ei]s|brackets)"
        if re.search(
            rf"(?i)(?:{name})[^.;]{{0,45}} in {where}|{where} (?:\w+ ){{1,3}}(?:{name})", about
        ):
            return bracket
    return None
