"""The options of an analysis: one definition for the command, analysis files and Python."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from cyclopts import Parameter, Token

from twicefit.formulas.common.choices import DEFAULT_SEED, ModelFamily
from twicefit.formulas.common.errors import InputError
from twicefit.formulas.data.settings import ReadSettings
from twicefit.formulas.fit.covariance import CovarianceKind, check_errors
from twicefit.formulas.language.declarations import ScaleDeclaration, condition_text

_PAIR = re.compile(
    r"\s*(?:`(?P<quoted>[^`]+)`|(?P<name>[^=]+?))\s*=\s*(?P<value>.*?)\s*", re.DOTALL
)


def split_pairs(texts: Iterable[str]) -> dict[str, str]:
    """
    >>> split_pairs(["habit = smoker", "`a=b`=1"])
    {'habit': 'smoker', 'a=b': '1'}
    """
    pairs: dict[str, str] = {}
    for text in texts:
        pair = _PAIR.fullmatch(text)
        if not pair:
            raise InputError(f"{text!r} has no name and value. Write it as COLUMN=VALUE.")
        name = pair["quoted"] or pair["name"]
        if name in pairs:
            raise InputError(f"{name!r} is given a value twice. Remove one of them.")
        pairs[name] = pair["value"]
    return pairs


def _pairs(_: Any, tokens: Sequence[Token]) -> dict[str, str]:
    return split_pairs(token.value for token in tokens)


def _scales(_: Any, tokens: Sequence[Token]) -> dict[str, str]:
    """A scale may be given again with the same items, as the answer to a question is."""
    scales: dict[str, str] = {}
    for name, text in (pair for token in tokens for pair in split_pairs([token.value]).items()):
        old, new = (
            dict(ScaleDeclaration.of(name, each).keyed_items)
            for each in (scales.get(name, text), text)
        )
        if {*map(str.casefold, old)} != {*map(str.casefold, new)}:
            raise InputError(f"Two scales are called {name!r}. Give each its own name.")
        scales[name] = text
    return scales


def _scale_texts(given: Any) -> Any:
    if isinstance(given, str | list | tuple):
        given = split_pairs(map(str, [given] if isinstance(given, str) else given))
    if not isinstance(given, Mapping):
        return given
    return {name: str(ScaleDeclaration.of(name, each)) for name, each in given.items()}


def _definition_texts(given: Any) -> Any:
    if isinstance(given, str | list | tuple):
        return split_pairs(map(str, [given] if isinstance(given, str) else given))
    return given


def _condition_texts(given: Any) -> Any:
    listed = given if isinstance(given, list | tuple) else [given]
    return [condition_text(each) if isinstance(each, Mapping) else each for each in listed]


def _texts(_: Any, tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.value for token in tokens)


def _repeated(converter: Any, group: str, metavar: str) -> Parameter:
    return Parameter(
        converter=converter,
        accepts_keys=False,
        n_tokens=-1,  # Any number in all, one for each use of the option.
        consume_multiple=False,
        group=group,
        metavar=metavar,
    )


_SAMPLE = "Rows, columns and scales"
_MODEL, _QUESTIONS, _WORDING = "Model", "Further questions", "Wording"

_NOT_LOGISTIC = {
    "--weights": "has no meaning, since a case's probability fixes its variance. Leave it out; if "
    "it counts cases, give each case a row.",
    "--mediator": "cannot be used, since products of paths in log odds do not add up to the total. "
    "Leave out one of the two.",
    "--permute": "cannot be used, since it exchanges least-squares residuals. Leave it out.",
    "--bootstrap": "cannot be used, since it refits by least squares. Leave it out.",
    "--show-work": "has no meaning, since the estimates have no formula to work. Leave it out.",
    "--style course": "cannot be used, since it is a worked answer for a straight line. Choose the "
    "style full or paper.",
}


@dataclass(frozen=True, kw_only=True)
class Options(ReadSettings):
    where: Annotated[tuple[str, ...], _repeated(_texts, _SAMPLE, "CONDITION")] = field(
        default=(), metadata={"prepare": _condition_texts}
    )
    """The rows to keep, and why others go: "age >= 18 # for being minors". Repeatable."""
    define: Annotated[Mapping[str, str], _repeated(_pairs, _SAMPLE, "NAME=EXPRESSION")] = field(
        default_factory=dict, metadata={"prepare": _definition_texts}
    )
    """A new column, by arithmetic, ifelse, cut, rowMeans, rowSums or is.na. Repeatable."""
    scale: Annotated[Mapping[str, str], _repeated(_scales, _SAMPLE, "NAME=ITEMS")] = field(
        default_factory=dict, metadata={"prepare": _scale_texts}
    )
    """The mean of items, of which - reverses one: "calm=a,b,-c; range=1:5". Repeatable."""
    complete: Annotated[tuple[str, ...], _repeated(_texts, _SAMPLE, "COL")] = ()
    """A further column in which a row must have a value, to match another model. Repeatable."""
    duplicates: Annotated[Literal["drop", "keep"] | None, Parameter(group=_SAMPLE)] = None
    """Rows that repeat an earlier row in every column: drop them, or keep them as cases."""
    sort: Annotated[str | None, Parameter(group=_SAMPLE, metavar="COL")] = None
    """Analyse the rows in the order of this column, such as a date."""

    family: Annotated[ModelFamily, Parameter(group=_MODEL)] = "gaussian"
    """binomial fits a logistic regression, in which the later of two values is the event."""
    level: Annotated[float, Parameter(group=_MODEL)] = 0.95
    """The confidence level; tests use an alpha of 1 - level."""
    se: Annotated[CovarianceKind | None, Parameter(group=_MODEL)] = None
    """The standard errors. Unless named, they are chosen to be valid for the data."""
    cluster: Annotated[tuple[str, ...], _repeated(_texts, _MODEL, "COL")] = ()
    """The column whose values mark dependent rows. Give it twice for two-way clusters."""
    lags: Annotated[int | None, Parameter(group=_MODEL)] = None
    """How many rows apart --se hac allows for correlation; from the data unless given."""
    weights: Annotated[str | None, Parameter(group=_MODEL)] = None
    """The column of precision weights."""
    then: Annotated[tuple[str, ...], _repeated(_texts, _MODEL, "TERMS")] = ()
    """Terms to add in a further hierarchical step. Repeatable."""
    reference: Annotated[Mapping[str, str], _repeated(_pairs, _MODEL, "COL=LEVEL")] = field(
        default_factory=dict
    )
    """A factor's reference level. Repeatable."""
    term_tests: Annotated[Literal[1, 2, 3], Parameter(group=_MODEL)] = 2
    """The type of sums of squares in the tests of whole terms."""
    legacy: Annotated[bool, Parameter(group=_MODEL)] = False
    """Check the model and set its covariates as version 0.1.0 did, to match an old report."""
    contrasts: Annotated[Literal["tukey", "holm"], Parameter(group=_MODEL)] = "tukey"
    """The correction of pairwise comparisons."""
    ordered: Annotated[bool, Parameter(group=_MODEL)] = False
    """The rows are in time order, so that serial correlation can be judged."""

    test: Annotated[tuple[str, ...], _repeated(_texts, _QUESTIONS, "HYPOTHESIS")] = ()
    """A hypothesis, such as "mage > 0", "a = b" or "a = 0, b = 0". Repeatable."""
    predict: Annotated[
        tuple[str | Mapping[str, Any], ...], _repeated(_texts, _QUESTIONS, "CASE")
    ] = ()
    """COL=VALUE,... for one new case, or a file of them. Repeatable."""
    mediator: Annotated[tuple[str, ...], _repeated(_texts, _QUESTIONS, "COL")] = ()
    """A mediator of the --focal predictor, or its own formula, as "m2 ~ x + m1". Repeatable."""
    permute: Annotated[int | None, Parameter(group=_QUESTIONS)] = None
    """Run permutation tests with this many permutations."""
    bootstrap: Annotated[int | None, Parameter(group=_QUESTIONS)] = None
    """Run the case bootstrap with this many resamples; a mediation has 5,000 unless given."""
    seed: Annotated[int, Parameter(group=_QUESTIONS)] = DEFAULT_SEED
    """The seed for resampling."""
    show_work: Annotated[bool, Parameter(group=_QUESTIONS)] = False
    """Work a simple regression through, formula by formula."""

    focal: Annotated[tuple[str, ...], _repeated(_texts, _WORDING, "TERM")] = ()
    """A term for the prose and the figure to concentrate on. Repeatable."""
    label: Annotated[Mapping[str, str], _repeated(_pairs, _WORDING, "COL=TEXT")] = field(
        default_factory=dict
    )
    """What to call a column or COL[LEVEL], as in mid-sentence: a column as a noun, which may end in
    a unit, "weight (lb)"; a level in the plural, "smokers"; a yes/no outcome as its event."""
    unit: Annotated[Mapping[str, str], _repeated(_pairs, _WORDING, "COL=UNIT")] = field(
        default_factory=dict
    )
    """A column's unit, as a symbol or a plural: kg, years. Repeatable."""
    cases: Annotated[str, Parameter(group=_WORDING)] = "cases"
    """What the rows are, in the plural: births, workers."""
    probes: Annotated[Literal["percentiles", "sd"], Parameter(group=_WORDING)] = "percentiles"
    """Where simple slopes stand: the 16th, 50th and 84th percentiles, or M and M ± 1 SD."""
    decimals: Annotated[int | None, Parameter(group=_WORDING)] = None
    """Decimals of estimates and statistics; as many as each SE needs unless given."""
    title: Annotated[str | None, Parameter(group=_WORDING)] = None
    """The report's title; in a chapter of several models, this model's heading."""
    style: Annotated[Literal["full", "paper", "course"], Parameter(group=_WORDING)] = "full"
    """Everything; only what is handed in; or a first course's worked answer."""
    page: Annotated[Literal["letter", "a4"], Parameter(group=_WORDING)] = "letter"
    """The size of the paper in Word, PDF and LaTeX."""

    def _check_logistic(self) -> None:
        given = {
            "--weights": self.weights is not None,
            "--mediator": self.mediator,
            "--permute": self.permute is not None,
            "--bootstrap": self.bootstrap is not None,
            "--show-work": self.show_work,
            "--style course": self.style == "course",
        }
        if refused := [f"{flag} {_NOT_LOGISTIC[flag]}" for flag in given if given[flag]]:
            raise InputError(f"With --family binomial, {' Also, '.join(refused)}")

    def check(self) -> None:
        """Refuse values that no data could make sense of."""
        if not 0.5 <= self.level <= 0.999999:
            hint = (
                f" For {self.level:g}%, give {self.level / 100:g}."
                if 50 <= self.level < 100
                else ""
            )
            raise InputError(
                f"The confidence level is {self.level:g}, and must be from 0.5 to 0.999999.{hint}"
            )
        check_errors(self.se, self.cluster, self.lags)
        if self.family == "binomial":
            self._check_logistic()
        if self.decimals is not None and not 1 <= self.decimals <= 6:
            raise InputError(
                f"The number of decimals is {self.decimals}. Give a whole number from 1 to 6."
            )
        if self.seed < 0:
            raise InputError(f"The seed is {self.seed}. Give a whole number from 0 up.")
