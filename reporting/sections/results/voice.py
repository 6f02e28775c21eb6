"""The phrases that every passage shares: the outcome, amounts, groups and values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from twicefit.formulas.data.table import FactorColumn
from twicefit.formulas.findings import Findings
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effects import At, Effect
from twicefit.formulas.inference.predictors import (
    DAYS_IN_A_YEAR,
    Groups,
    Predictor,
    Quantity,
    Setting,
    Tangle,
)
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import operands
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.text import Text, Words, join, series
from twicefit.reporting.style import apa, notes, units
from twicefit.reporting.style.names import Names, with_unit
from twicefit.reporting.style.prose import some_of
from twicefit.reporting.style.standard_errors import errors_phrase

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
    def outcome(self) -> str:
        return self.names.variable(self.findings.model.outcome)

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
        robust = "" if self.findings.errors.is_classical else "robust "
        return apa.f_test(test, self.alpha, robust + prefix)

    def statistics(self, test: Estimate | JointTest, symbol: Words = "*b*") -> Text:
        if isinstance(test, JointTest) or self.is_brief:
            return self.test(test)
        return apa.estimate_statistics(test, self.findings.level, symbol)

    @property
    def errors(self) -> Text:
        return errors_phrase(self.findings.errors, self.findings.model, self.names)

    @property
    def errors_note(self) -> Text:
        found = self.findings
        return notes.errors_note(found.errors, found.model, self.names, is_perfect=found.is_perfect)

    def predictor(self, predictor: Predictor) -> str:
        if isinstance(predictor, Tangle):
            return str(some_of(self.listed([predictor]), "column"))
        if isinstance(predictor, Groups):
            return self.names.variable(predictor.variable)
        if predictor.is_column and predictor.shape != "transformed":
            return self.names.column(predictor.name)
        return self.names.variable(predictor.variables[0])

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
        unit = self.names.unit(predictor.name) if isinstance(predictor, Quantity) else None
        return with_unit(apa.capitalized(self.source(predictor)), unit)

    def mean(self, scale: str, *, adjusted: bool = False) -> str:
        """Name the outcome's centre on a scale: "geometric mean wage", "probability of death"."""
        outcome = self.findings.model.outcome
        if scale in ("percent", "geometric mean"):
            centre = f"geometric mean {self.names.expression(self.original)}"
        elif scale == "standard deviations":
            centre = f"mean {self.names.expression(self.original)}"
        elif self.findings.outcome.kind != "probability":
            centre = f"mean {self.outcome}"
        elif isinstance(outcome.expression, s.Condition) or outcome.name in self.names.labels:
            centre = f"probability of {self.outcome}"
        else:
            column = self.names.columns.get(outcome.name)
            is_logical = isinstance(column, FactorColumn) and column.is_logical
            centre = f"probability of {self.outcome} = {'TRUE' if is_logical else 1}"
        return f"adjusted {centre}" if adjusted and self.has_covariates else centre

    def unit(self, scale: str) -> str | None:
        """Return the unit of a mean on a scale."""
        if scale != "geometric mean":
            return self.names.unit_of(self.findings.model.outcome)
        return self.names.unit(self.original.column) if isinstance(self.original, s.Name) else None

    def change_unit(self, size: Size) -> str:
        if size.scale == "outcome":
            return units.of_a_difference(self.unit(size.scale))
        return "%" if size.scale == "percent" else size.scale

    def decimals(self, size: Size) -> int:
        is_percentage = size.scale in ("percent", "percentage points")
        if not size.std_error:
            return apa.decimals_for(size.value, digits=4)
        if is_percentage:
            return apa.decimals_for(size.std_error, digits=1, least=1)
        return apa.decimals_for(size.std_error)

    def number(self, size: Size, value: float) -> str:
        return apa.nonzero(value, self.decimals(size))

    def change(self, size: Size) -> str:
        """Write a signed difference with its unit."""
        return units.amount(self.number(size, size.value), self.change_unit(size))

    def centre(self, size: Size) -> tuple[str, Text]:
        """Return a mean with its unit, and its interval, to one digit of its SE."""
        places = (
            apa.decimals_for(size.std_error, digits=1) if size.std_error else self.decimals(size)
        )
        value = units.amount(apa.fixed(size.value, places), self.unit(size.scale))
        if size.low is None or size.high is None or self.is_brief:
            return value, Text()
        low, high = apa.nonzero(size.low, places), apa.nonzero(size.high, places)
        return value, apa.interval(low, high, self.findings.level)

    def interval(self, size: Size, *, unsigned: bool = False, kind: str = "") -> Text:
        """With `unsigned`, give the limits of "so much lower" as positive amounts."""
        if size.low is None or size.high is None or self.is_brief:
            return Text()
        ends = (-size.high, -size.low) if unsigned and size.value < 0 else (size.low, size.high)
        unit = "%" if size.scale == "percent" else ""
        low, high = (self.number(size, end) + unit for end in ends)
        return kind + apa.interval(low, high, self.findings.level)

    def increment(self, quantity: Quantity) -> str:
        """Return the subject of "was associated with": "each additional year of education"."""
        step, name = quantity.increment, self.predictor(quantity)
        size = apa.plain(step.size)
        if step.kind == "percent":
            return f"each doubling of {name}" if step.size == 100 else f"a {size}% higher {name}"
        if step.kind == "sd":
            return f"each additional standard deviation of {name}"
        unit = self.names.unit_of(quantity.variables[0])
        if step.kind == "units":
            if quantity.is_date:
                return f"each successive {_PERIODS[step.size]} of {name}"
            if size == "1" and name.casefold() in ("year", "month", "week", "day"):
                return f"each successive {name}"
            unit = self.names.unit(quantity.name)
        if name.startswith("number of ") and not unit:
            return f"each step of {size} in the {name}"
        return f"each additional {units.one_more(size, units.of_a_difference(unit))} of {name}"

    def contrast(self, effect: Effect) -> str:
        """Say what a difference compares: "for each additional year of age", "(b vs. a)"."""
        if effect.between:
            return f"({self.versus(*effect.between)})"
        assert isinstance(effect.predictor, Quantity)
        return "for " + self.increment(effect.predictor)

    def versus(self, this: Setting, that: Setting) -> str:
        predictor = this.predictor
        if isinstance(predictor, Quantity):
            return f"{self.cell(this)} vs. {self.cell(that)}"
        variable = predictor.variable
        is_condition = isinstance(variable.expression, s.Condition)
        other = self.names.member(variable, str(that.value)) if is_condition else self.cell(that)
        return f"{self.names.member(variable, str(this.value))} vs. {other}"

    def cell(self, setting: Setting) -> str:
        """Show a level or a value in a table or legend."""
        predictor = setting.predictor
        if isinstance(predictor, Groups):
            return self.names.level(predictor.variable, str(setting.value))
        value = float(setting.value)
        if predictor.is_date:
            return apa.date(value)
        return apa.ungrouped(apa.plain(value, 15), *predictor.limits)

    def value(self, quantity: Quantity, value: float, decimals: int | None = None) -> str:
        """Show a computed value of a predictor, with its unit."""
        if quantity.is_date:
            return apa.date(value)
        least = 1 if quantity.sd < 100 else 0
        places = apa.decimals_for(quantity.sd, least=least) if decimals is None else decimals
        number = apa.ungrouped(apa.fixed(value, places), *quantity.limits)
        return units.amount(number, self.names.unit(quantity.name))

    def group(self, setting: Setting) -> tuple[str, str]:
        assert isinstance(setting.predictor, Groups)
        return self.names.group(setting.predictor.variable, str(setting.value))

    def where(self, setting: Setting, *, again: bool = False) -> str:
        """Say where something holds: "for women", "when age was 30 years", then "at 40 years"."""
        predictor = setting.predictor
        if isinstance(predictor, Groups):
            return " ".join(self.group(setting))
        if predictor.is_date:
            return f"on {self.cell(setting)}"
        shown = units.amount(self.cell(setting), self.names.unit(predictor.name))
        return f"at {shown}" if again else f"when {self.source(predictor)} was {shown}"

    def everywhere(self, at: At, *, again: bool = False) -> str:
        if len(at) == 1:
            return self.where(at[0], again=again)
        return f"for {series(f'{self.source(each.predictor)} = {self.cell(each)}' for each in at)}"

    def percentiles(self, predictors: Iterable[Groups | Quantity]) -> Text:
        """Say how the values of quantities were chosen."""
        chosen = [
            self.source(p)
            for p in predictors
            if isinstance(p, Quantity) and p.probes[0].percentile is not None
        ]
        if not chosen:
            return Text()
        whose = "its" if len(chosen) == 1 else "their"
        which = f" are {whose} 16th, 50th, and 84th percentiles."
        return "These values of " + series(chosen) + which

    def held(self, shown: Sequence[Predictor]) -> Text:
        """Say where the predictors that are not `shown` stand, as a clause."""
        return self.standing([p for p in self.findings.predictors if p not in shown])

    def standing(self, predictors: Sequence[Predictor]) -> Text:
        factors = [p for p in predictors if all(isinstance(v, FactorVariable) for v in p.variables)]
        numeric = self.listed(p for p in predictors if p not in factors)
        clauses = []
        if numeric:
            subject = series(numeric) if len(numeric) < 4 else "the numeric covariates"
            clauses.append(subject + (" at its mean" if len(numeric) == 1 else " at their means"))
        if factors:
            named = series(map(self.predictor, factors)) if len(factors) < 4 else "other factors"
            clauses.append("the levels of " + named + " weighted equally")
        return "with " + join(clauses, " and ") if clauses else Text()
