"""The phrases that every passage shares: the outcome, amounts, groups and values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from twicefit.formulas.findings import Findings
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effects import At, Effect, Mean, value_labels
from twicefit.formulas.inference.hypothesis_tests import one_sided
from twicefit.formulas.inference.predictors import (
    DAYS_IN_A_YEAR,
    Groups,
    Predictor,
    Quantity,
    Setting,
    Tangle,
    settings_of,
    two_values,
)
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.evaluation import numbers
from twicefit.formulas.language.trees import operands
from twicefit.formulas.sample.variables import FactorVariable, NumericVariable, Variable
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa, notes, units
from twicefit.reporting.style.groups import is_number, together
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.names import Names, with_unit
from twicefit.reporting.style.prose import some_of, the
from twicefit.reporting.style.standard_errors import errors_phrase, test_kind

_TIMES = {1 / 86_400: "second", 1 / 1440: "minute", 1 / 24: "hour"}
_SDS = {-1: "*M* − 1 *SD*", 0: "*M*", 1: "*M* + 1 *SD*"}
_PERIODS = {DAYS_IN_A_YEAR: "year", 1: "day", 30: "30 days", 1 / 24: "hour"}


@dataclass(frozen=True)
class Voice:
    findings: Findings
    names: Names
    is_brief: bool = False
    """Leave out tests and intervals, as the Summary does."""

    @cached_property
    def alpha(self) -> float:
        return apa.alpha_of(self.findings.level)

    @property
    def ci(self) -> str:
        return f"{apa.level_percent(self.findings.level)} CI"

    @property
    def has_covariates(self) -> bool:
        return len(self.findings.passages) + len(self.findings.others) > 1

    @property
    def means_have_intervals(self) -> bool:
        """A mean holds the clusters' own coefficients, if any, for which clustered errors fail."""
        return not self.findings.model.cluster_terms

    @property
    def absorbed(self) -> list[str]:
        """Name the factors of the fixed effects, the units first."""
        effects = self.findings.model.absorbed
        factors = (effects.units, *effects.apart_from(effects.units)) if effects else ()
        return [" × ".join(map(self.names.column, each.sources)) for each in factors]

    @property
    def effects(self) -> str:
        """Name the fixed effects, if any: "state and year effects"."""
        return f"{series(self.absorbed)} effects" if self.absorbed else ""

    @property
    def has_terms_table(self) -> bool:
        return len(self.findings.valid_terms) > 1 and not self.findings.is_perfect

    def has_one_sided_test(self, coefficient: str) -> bool:
        return one_sided(self.findings.tests, coefficient) is not None

    def eta_squared(self, passage: Passage) -> Text:
        shares = self.findings.shares.get(passage.topic)
        if not shares or shares.partial_eta_squared is None or self.is_brief:
            return Text()
        is_whole_model = len(self.findings.terms) <= len(passage.topic.terms)
        symbol = "η²" if is_whole_model and not self.effects else "partial η²"
        return apa.stat(symbol, apa.proportion(shares.partial_eta_squared))

    def scale_key(self, variables: Iterable[Variable]) -> Text:
        """Say what the ends of labelled scales mean, since "higher" may be worse."""
        keys = []
        for variable in (each for each in variables if isinstance(each, NumericVariable)):
            labels = value_labels(self.names.columns.get(variable.sources[0]))
            if len(labels) < 2 or not _keeps_codes(variable.expression):
                continue
            is_outcome = variable is self.findings.model.outcome
            if two_values(variable.values[:, 0]) and (not is_outcome or self._is_event):
                continue
            # Labels may also mark codes that lie off the scale, for which no case is left.
            seen = np.unique(numbers(self.names.columns[variable.sources[0]])).tolist()
            if len(ends := _scale_ends(sorted(labels), seen[0], seen[-1])) == 2:
                low, high = (f"{apa.plain(end)} = “{labels[end]}”" for end in ends)
                name = self.names.column(variable.sources[0])
                keys.append(f"The scale of {name} runs from {low} to {high}.")
        return join(keys)

    def wordings(self, variables: Iterable[Variable]) -> Text:
        """Quote the questions that the text calls by their columns' names."""
        columns = dict.fromkeys(name for each in variables for name in each.sources)
        asked = {name: self.names.wording(name) for name in columns}
        return join(
            f"{name} is the item “{text}”" + "." * (text[-1] not in ".?!")
            for name, text in asked.items()
            if text
        )

    @property
    def outcome_key(self) -> Text:
        outcome = [self.findings.model.outcome]
        return join([self.wordings(outcome), self.scale_key(outcome)])

    @property
    def _is_event(self) -> bool:
        return self.findings.outcome.kind in ("probability", "log odds")

    @property
    def is_logistic(self) -> bool:
        return self.findings.outcome.kind == "log odds"

    @property
    def modelled(self) -> str:
        """Name what the coefficients are differences in."""
        return f"log {self.mean('ratio')}" if self.is_logistic else self.outcome

    @property
    def outcome(self) -> str:
        outcome = self.findings.model.outcome
        if self.is_logistic:
            return self.names.event_and_state(outcome)[0]
        return self.names.variable(outcome)

    @property
    def occurred(self) -> str:
        """Say that the event happened: "death occurred", "leave was granted"."""
        name, state = self.names.event_and_state(self.findings.model.outcome)
        if state is None:
            return (
                f"the event ({name}) occurred"
                if re.search("[=≠<>≤≥]", name)
                else f"{name} occurred"
            )
        is_bare = is_number(state) or (state.islower() and state.endswith("ed"))
        return f"{name} was {state if is_bare else f'“{state}”'}"

    @property
    def _of_event(self) -> str:
        name, state = self.names.event_and_state(self.findings.model.outcome)
        return f"that {self.occurred}" if state else f"of {name}"

    @property
    def original(self) -> s.Expression:
        """What a logged or standardized outcome was made from."""
        return operands(self.findings.model.outcome.expression)[0]

    def is_significant(self, test: Estimate | JointTest) -> bool | None:
        return None if test.p_value is None else test.p_value < self.alpha

    def test(self, test: Estimate | JointTest, prefix: str = "") -> Text:
        if self.is_brief:
            return Text()
        if isinstance(test, Estimate):
            return apa.t_test(test, self.alpha)
        return apa.f_test(test, self.alpha, test_kind(test, self.findings.errors) + prefix)

    def statistics(self, test: Estimate | JointTest, symbol: Words = "*b*") -> Text:
        if isinstance(test, JointTest) or self.is_brief:
            return self.test(test)
        return apa.estimate_statistics(test, self.findings.level, symbol, self.places.get(test))

    def odds_statistics(self, ratio: Size, row: Estimate) -> Text:
        parts = [apa.stat("*OR*", self.change(ratio)), self.interval(ratio), self.test(row)]
        return join(parts, ", ")

    @cached_property
    def places(self) -> dict[Estimate, int]:
        """The decimals of each coefficient, which its table and the text share."""
        found = self.findings
        rows = [
            row
            for step, hidden in zip(found.steps, found.withheld, strict=True)
            for column, row in zip(step.columns, step.coefficients, strict=True)
            if column not in hidden
        ]
        return dict(zip(rows, apa.column_decimals(rows), strict=True))

    @property
    def errors(self) -> Text:
        return errors_phrase(self.findings.errors, self.findings.model, self.names)

    @property
    def errors_note(self) -> Text:
        found = self.findings
        return notes.errors_note(found.errors, found.model, self.names, is_perfect=found.is_perfect)

    @property
    def unusual_errors_note(self) -> Text:
        """The Method and the coefficients name classical errors; other notes need not."""
        found = self.findings
        is_plain = found.errors.is_classical and not found.model.sample.weights
        return Text() if is_plain and not found.is_perfect else self.errors_note

    def predictor(self, predictor: Predictor) -> str:
        if isinstance(predictor, Tangle):
            return str(some_of(self.listed([predictor]), "column"))
        if isinstance(predictor, Groups):
            return self.names.variable(predictor.variable)
        if predictor.is_column and predictor.shape != "transformed":
            return self.names.column(predictor.name)
        return self.names.variable(predictor.variables[0])

    def slope_name(self, predictor: Groups | Quantity) -> str:
        """Name what a coefficient is the slope of: the logarithm, say, and not its column."""
        is_single = isinstance(predictor, Quantity) and predictor.has_one_slope
        return (
            self.names.variable(predictor.variables[0]) if is_single else self.predictor(predictor)
        )

    def listed(self, predictors: Iterable[Predictor]) -> list[str]:
        """Name predictors for a list, in which entangled ones stand as their columns."""
        found: dict[str, None] = {}
        for each in predictors:
            columns = (self.names.column(name) for v in each.variables for name in v.sources)
            found |= dict.fromkeys(columns if isinstance(each, Tangle) else [self.predictor(each)])
        return list(found)

    def source(self, predictor: Groups | Quantity) -> str:
        """Name what a predictor's values are values of: the column, before any transform."""
        is_column = isinstance(predictor, Quantity) and predictor.is_column
        return self.names.column(predictor.name) if is_column else self.predictor(predictor)

    def topic(self, topic: Topic) -> str:
        return " × ".join(map(self.predictor, topic.predictors))

    def heading(self, predictor: Groups | Quantity) -> str:
        return with_unit(apa.capitalized(self.source(predictor)), self.source_unit(predictor))

    def source_unit(self, predictor: Groups | Quantity) -> str | None:
        is_factor = isinstance(predictor, Groups)
        return (
            self.names.unit_of(predictor.variables[0])
            if is_factor
            else self.names.unit(predictor.name)
        )

    def mean(self, scale: str, *, adjusted: bool = False) -> str:
        """Name the outcome's centre on a scale: "geometric mean wage", "probability of death"."""
        if scale in ("percent", "geometric mean"):
            centre = _centre("geometric mean", self.names.expression(self.original))
        elif scale == "ratio":
            centre = f"odds {self._of_event}"
        elif scale == "standard deviations":
            centre = _centre("mean", self.names.expression(self.original))
        elif self._is_event or scale == "percentage points":
            centre = f"probability {self._of_event}"
        else:
            centre = _centre("mean", self.outcome)
        return f"adjusted {centre}" if adjusted and self.has_covariates else centre

    def short_mean(self, difference: Size) -> str:
        """Name what a difference is in, once the outcome has been named."""
        centres = {"percent": "geometric mean", "percentage points": "probability"}
        return centres.get(difference.scale, "mean")

    @property
    def was(self) -> str:
        """The verb whose subject is the outcome's `mean`."""
        if self._is_event:
            return "were" if self.is_logistic else "was"
        return "were" if units.is_plural(self.outcome) else "was"

    def unit(self, scale: str) -> str | None:
        """Return the unit of a mean on a scale."""
        if self.is_logistic:
            return "%" if scale == "probability" else None
        if scale != "geometric mean":
            return self.names.unit_of(self.findings.model.outcome)
        return self.names.unit(self.original.column) if isinstance(self.original, s.Name) else None

    def change_unit(self, size: Size) -> str:
        if size.scale == "outcome":
            unit = self.unit(size.scale)
            is_count = self.outcome.startswith("number of ") and not unit
            return "" if is_count else units.of_a_difference(unit)
        return {"percent": "%", "ratio": ""}.get(size.scale, size.scale)

    def comparison(self, size: Size) -> str:
        """Name what a change is."""
        return "odds ratio" if size.scale == "ratio" else "difference"

    def change_in(self, size: Size) -> str:
        """Name a change with what it is in: "difference in the mean wage"."""
        if size.scale == "ratio":
            return f"ratio of the {self.mean(size.scale)}"
        return f"difference in the {self.mean(size.scale)}"

    @property
    def means(self) -> str:
        return "probabilities" if self.is_logistic else "means"

    def decimals(self, size: Size) -> int:
        if size.scale == "ratio":
            return apa.ratio_decimals(size)
        is_percentage = size.scale in ("percent", "percentage points", "probability")
        if not size.std_error:
            return apa.decimals_for(size.value, digits=4)
        if is_percentage:
            return apa.decimals_for(size.std_error, digits=1, least=1)
        return self.outcome_decimals(size.std_error)

    def outcome_decimals(self, yardstick: float, digits: int = 2) -> int:
        """An outcome that varies by thousands has no decimals worth printing."""
        is_large = not self.is_logistic and not apa.fewest_decimals(
            self.findings.squares.sigma / 10
        )
        return apa.decimals_for(yardstick, digits=digits, least=0 if is_large else None)

    def number(self, size: Size, value: float) -> str:
        return apa.nonzero(value, self.decimals(size))

    def change(self, size: Size) -> str:
        """Write a signed difference with its unit."""
        return units.amount(self.number(size, size.value), self.change_unit(size))

    def gap(self, size: Size) -> str:
        """Write a difference with its sign in a word: "3.2 g lower"."""
        amount = units.amount(self.number(size, abs(size.value)), self.change_unit(size))
        return f"{amount} {'higher' if size.value > 0 else 'lower'}"

    def mean_decimals(self, means: Sequence[Mean]) -> int:
        """Return one precision for several means: one digit of the least SE."""
        return max(self._centre_decimals(mean.size) for mean in means)

    def _centre_decimals(self, size: Size) -> int:
        if size.scale == "probability" or not size.std_error:
            return self.decimals(size)
        if size.scale == "geometric mean":
            return apa.decimals_for(
                size.std_error, digits=1, least=apa.fewest_decimals(size.std_error)
            )
        return self.outcome_decimals(size.std_error, digits=1)

    def centre(self, size: Size, decimals: int | None = None) -> tuple[str, Text]:
        """Return a mean with its unit, and its interval."""
        places = self._centre_decimals(size) if decimals is None else decimals
        value = units.amount(apa.fixed(size.value, places), self.unit(size.scale))
        if size.low is None or size.high is None or self.is_brief or not self.means_have_intervals:
            return value, Text()
        unit = "%" if size.scale == "probability" else ""
        low, high = (apa.nonzero(end, places) + unit for end in (size.low, size.high))
        return value, apa.interval(low, high, self.findings.level)

    def interval(
        self, size: Size, *, unsigned: bool = False, kind: str = "", decimals: int | None = None
    ) -> Text:
        """With `unsigned`, give the limits of "so much lower" as positive amounts."""
        if size.low is None or size.high is None or self.is_brief:
            return Text()
        ends = (-size.high, -size.low) if unsigned and size.value < 0 else (size.low, size.high)
        unit = "%" if size.scale == "percent" else ""
        places = self.decimals(size) if decimals is None else decimals
        low, high = (apa.nonzero(end, places) + unit for end in ends)
        return kind + apa.interval(low, high, self.findings.level)

    def increment(self, quantity: Quantity) -> str:
        """Return the subject of "was associated with": "each one-year increase in age"."""
        step, name = quantity.increment, self.predictor(quantity)
        size, unit = apa.plain(step.size), self.names.unit_of(quantity.variables[0])
        if step.kind == "percent":
            is_double = step.size == 100
            return (
                f"each doubling of {the(name)}"
                if is_double
                else f"a {size}% increase in {the(name)}"
            )
        if step.kind == "sd":
            return f"each increase of one standard deviation in {the(name)}"
        if step.kind == "units":
            if quantity.is_date:
                return f"each successive {_PERIODS[step.size]} of {name}"
            if quantity.is_time and step.size in _TIMES:
                return units.step("1", f"{_TIMES[step.size]}s", name)
            if size == "1" and name.casefold() in ("year", "month", "week", "day"):
                return f"each successive {name}"
            unit = self.names.unit(quantity.name)
        return units.step(size, unit, name)

    def contrast(self, effect: Effect) -> str:
        """Say what a difference compares: "for each additional room", "for men versus women"."""
        if effect.between:
            this, that = effect.between
            if isinstance(this.predictor, Groups):
                return f"for {self.group(this)[1]} versus {self.group(that, again=True)[1]}"
            return (
                f"for {self.source(this.predictor)} of {self.cell(this)} versus {self.cell(that)}"
            )
        assert isinstance(effect.predictor, Quantity)
        return "for " + self.increment(effect.predictor)

    def between(self, this: Setting, that: Setting) -> str:
        return "between " + together(self.group(this)[1], self.group(that, again=True)[1])

    def by(self, groups: Groups) -> str:
        """Say what differed: "by species", but "between smokers and nonsmokers"."""
        if self.names.is_indicator(groups.variable):
            return self.between(*settings_of(groups)[::-1])
        return f"by {self.predictor(groups)}"

    def versus(self, this: Setting, that: Setting) -> str:
        """Label a comparison in a table."""
        predictor = this.predictor
        if isinstance(predictor, Quantity):
            return f"{self.cell(this)} vs. {self.cell(that)}"
        variable = predictor.variable
        is_condition = isinstance(variable.expression, s.Condition)
        first, second = (self.names.member(variable, str(each.value)) for each in (this, that))
        if first.endswith(name := " " + self.predictor(predictor)) and second.endswith(name):
            return f"{first.removesuffix(name)} vs. {second}"
        return f"{first} vs. {second if is_condition else self.cell(that)}"

    def cell(self, setting: Setting) -> str:
        """Show a level or a value in a table or legend."""
        predictor = setting.predictor
        if isinstance(predictor, Groups):
            return self.names.level(predictor.variable, str(setting.value))
        value = float(setting.value)
        if predictor.is_date:
            return apa.date(value)
        if setting.sds is not None:
            return apa.ungrouped(
                apa.fixed(value, apa.decimals_for(predictor.sd)), *predictor.limits
            )
        shown = apa.plain(value, 15)
        if setting.percentile is not None:  # The three share one precision.
            probes = [apa.plain(float(each.value), 15) for each in predictor.probes]
            places = max(len(each.partition(".")[2]) for each in probes)
            shown = shown if "×" in "".join(probes) else unmarked(apa.fixed(value, places))
        return apa.ungrouped(shown, *predictor.limits)

    def stub(self, setting: Setting) -> Text:
        """Open a table's row with a level or a value, and how the value was chosen."""
        shown = say("{cell}", cell=apa.capitalized(self.cell(setting)))
        return shown if setting.sds is None else shown + say(f" ({_SDS[setting.sds]})")

    def value(self, quantity: Quantity, value: float, decimals: int | None = None) -> str:
        """Show a computed value of a predictor, with its unit."""
        if quantity.is_date:
            return apa.date(value)
        least = 1 if quantity.sd < 100 else 0
        places = apa.decimals_for(quantity.sd, least=least) if decimals is None else decimals
        number = apa.ungrouped(apa.fixed(value, places), *quantity.limits)
        return units.amount(number, self.names.unit(quantity.name))

    def group(self, setting: Setting, *, again: bool = False) -> tuple[str, str]:
        assert isinstance(setting.predictor, Groups)
        return self.names.group(setting.predictor.variable, str(setting.value), again=again)

    def where(self, setting: Setting, *, again: bool = False) -> str:
        """Say where something holds: "for women", "when age was 30 years", then "at 40 years"."""
        predictor = setting.predictor
        if isinstance(predictor, Groups):
            return " ".join(self.group(setting, again=again))
        if predictor.is_date:
            return f"on {self.cell(setting)}"
        if things := self.counted(predictor):
            return f"at {units.amount(self.cell(setting), things)}"
        shown = units.amount(self.cell(setting), self.names.unit(predictor.name))
        return f"at {shown}" if again else f"when {the(self.source(predictor))} was {shown}"

    def counted(self, quantity: Quantity) -> str | None:
        """Return "rooms" for the number of rooms."""
        name = self.source(quantity)
        is_count = name.startswith("number of ") and not self.names.unit(quantity.name)
        return name.removeprefix("number of ") if is_count else None

    def among(self, setting: Setting) -> str:
        """Open a sentence that goes on to compare other groups with "for"."""
        where = self.where(setting)
        is_plural = self.names.cases in where or where.endswith(("men", "ers", "males"))
        return re.sub("^for ", "among ", where) if is_plural else where

    def everywhere(self, at: At, *, again: bool = False) -> str:
        if len(at) == 1:
            return self.where(at[0], again=again)
        return f"for {series(f'{self.source(each.predictor)} = {self.cell(each)}' for each in at)}"

    def percentiles(self, predictors: Iterable[Groups | Quantity]) -> Text:
        """Say how the values of quantities were chosen."""
        quantities = [p for p in predictors if isinstance(p, Quantity)]
        ranked = [self.source(p) for p in quantities if p.probes[0].percentile is not None]
        spread = [p for p in quantities if p.probes[0].sds is not None]
        sentences = []
        if ranked:
            whose = "its" if len(ranked) == 1 else "their"
            which = f" are {whose} 16th, 50th, and 84th percentiles."
            sentences.append("The values of " + series(ranked) + which)
        if spread:
            names = series(map(self.source, spread))
            template = "The values of {names} are the mean and 1 *SD* below and above it."
            sentences.append(say(template, names=names))
        for each in spread:
            low, high = each.limits
            outside = [self.cell(at) for at in each.probes if not low <= float(at.value) <= high]
            if outside:
                template = "The observed range of {name} does not reach {values}."
                sentences.append(
                    say(template, name=self.source(each), values=series(outside, "or"))
                )
        return join(sentences)

    def held(self, shown: Sequence[Predictor]) -> Text:
        """Say where the predictors that are not `shown` stand, as a clause."""
        names = {each.name for each in shown}
        return self.standing([p for p in self.findings.predictors if p.name not in names])

    def adjustment(self, shown: Sequence[Predictor]) -> Text:
        """Say how the other predictors enter a group's mean, as a clause."""
        if not self.is_logistic:
            return self.held(shown)
        names = {each.name for each in shown}
        if not (others := self.listed(p for p in self.findings.predictors if p.name not in names)):
            return Text()
        named = series(map(the, others)) if len(others) < 4 else "the other predictors"
        return say("averaged over the observed values of {others}", others=named)

    def standing(self, predictors: Sequence[Predictor]) -> Text:
        factors = [p for p in predictors if all(isinstance(v, FactorVariable) for v in p.variables)]
        dummies = [p for p in predictors if isinstance(p, Groups) and p not in factors]
        # It is the column that stands at its mean, and not its square or logarithm.
        columns = (
            n
            for p in predictors
            if p not in (*factors, *dummies)
            for v in p.variables
            for n in v.sources
        )
        numeric = list(map(self.names.column, dict.fromkeys(columns)))
        clauses: list[Words] = []
        if len(numeric) + len(dummies) > 2:
            clauses.append(f"the {'numeric' if factors else 'other'} predictors at their means")
            numeric, dummies = [], []
        if numeric:
            clauses.append(
                series(map(the, numeric))
                + (" at its mean" if len(numeric) == 1 else " at their means")
            )
        if dummies:  # The mean of a column of 0 and 1 is the share of its groups.
            clauses.append(
                f"the levels of {series(map(self.predictor, dummies))} weighted by their size"
            )
        if factors:
            named = series(map(self.predictor, factors)) if len(factors) < 3 else "other factors"
            clauses.append("the levels of " + named + " weighted equally")
        return "with " + series(clauses) if clauses else Text()


def _centre(kind: str, name: str) -> str:
    """Averages are not stacked, as in "mean average rent"."""
    return name if re.match("(average|mean|median) ", name) else f"{kind} {name}"


def _keeps_codes(expression: s.Expression) -> bool:
    """Say whether higher values of an expression are higher codes of one column."""
    match expression:
        case s.Name() | s.Scale(s.Name()) | s.Arithmetic("+", s.Name(), s.Number()):
            return True
    return False


def _scale_ends(codes: Sequence[float], least: float, most: float) -> list[float]:
    """Return the labelled codes that enclose the data, with any unused steps next to them."""
    below, above = [c for c in codes if c <= least], [c for c in codes if c >= most]
    if not below or not above:
        return []
    low, high = below[-1], above[0]
    while low - 1 in codes:
        low -= 1
    while high + 1 in codes:
        high += 1
    return [low, high]
