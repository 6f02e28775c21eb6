"""The phrases for a model's outcome: its name, its amounts, and their tests and intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from twicefit.formulas.findings import Findings
from twicefit.formulas.findings.passages import Passage
from twicefit.formulas.fit.answers import Estimate, JointTest
from twicefit.formulas.fit.derivations import Size
from twicefit.formulas.inference.effects import Mean
from twicefit.formulas.inference.hypothesis_tests import one_sided
from twicefit.formulas.language import syntax as s
from twicefit.formulas.language.trees import operands
from twicefit.reporting.document.text import Text, Words, join, series
from twicefit.reporting.style import apa, notes, units
from twicefit.reporting.style.events import Event
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.nouns import centre_of, counted_things
from twicefit.reporting.style.standard_errors import errors_phrase, test_kind

_LEAST_WITHOUT_CENTS = 10
_TENFOLD = 900


@dataclass(frozen=True)
class OutcomeVoice:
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
        """A mean holds the clusters' own coefficients, if any, for which clustered errors fail.

        Absorbed effects have no errors at all.
        """
        return not (self.findings.model.cluster_terms or self.findings.model.absorbed)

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

    @property
    def is_event(self) -> bool:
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
    def event(self) -> Event:
        return self.names.event_phrases(self.findings.model.outcome)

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
        return apa.estimate_statistics(test, self.findings.level, symbol, self._tabled_places(test))

    def _tabled_places(self, row: Estimate) -> int | None:
        """An interaction is asked for as a contrast, and may yet be a coefficient of the table."""
        same = (
            places
            for each, places in self.places.items()
            if math.isclose(each.estimate, row.estimate)
            and math.isclose(each.std_error, row.std_error)
        )
        return self.places.get(row, next(same, None))

    def slope_places(self, rows: Sequence[Estimate]) -> int:
        """The reference group's slope is a coefficient too, and keeps its decimals if all can."""
        own = max(apa.column_decimals(rows))
        tabled = next(filter(None, map(self._tabled_places, rows)), own)
        least = min(min(row.std_error, abs(row.estimate)) for row in rows)
        return tabled if tabled >= own or least >= 10.0**-tabled else own

    def difference(self, row: Estimate) -> Text:
        """Give a coefficient that no table has as other differences are given, with its unit."""
        size = Size(
            value=row.estimate,
            std_error=row.std_error,
            low=row.conf_low,
            high=row.conf_high,
            scale="outcome",
        )
        parts = [apa.stat("difference", self.change(size)), self.interval(size), self.test(row)]
        return join(parts, ", ")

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

    def mean(self, scale: str, *, adjusted: bool = False) -> str:
        """Name the outcome's centre on a scale: "geometric mean wage", "probability of death"."""
        if scale in ("percent", "geometric mean"):
            centre = centre_of(self.names.expression(self.original), "geometric mean")
        elif scale == "ratio":
            centre = f"odds {self.event.complement}"
        elif scale == "standard deviations":
            centre = centre_of(self.names.expression(self.original))
        elif self.is_event or scale == "percentage points":
            centre = f"probability of {self.event.noun}"
        else:
            centre = centre_of(self.outcome)
        is_adjusted = adjusted and self.has_covariates and not self.findings.is_balanced
        return f"adjusted {centre}" if is_adjusted else centre

    @property
    def short_centre(self) -> str:
        """Name what a test of groups compares, once the outcome has been named."""
        centres = {"ratio": "odds", "percent": "geometric mean"}
        is_binary = self.is_event or self.findings.outcome.kind == "two codes"
        plain = "probability" if is_binary else "mean"
        return centres.get(self.findings.outcome.centre_scale, plain)

    @property
    def short_was(self) -> str:
        return "were" if self.is_logistic else "was"

    @property
    def centre_was(self) -> str:
        """Open a clause that compares groups: "the mean was", "the odds were"."""
        return f"the {self.short_centre} {self.short_was}"

    @property
    def was(self) -> str:
        """The verb whose subject is the outcome's `mean`."""
        if self.is_event:
            return "were" if self.is_logistic else "was"
        return units.was(centre_of(self.outcome))

    @property
    def pronoun(self) -> str:
        """What stands for the outcome's `mean`."""
        return "they" if self.was == "were" else "it"

    def unit(self, scale: str) -> str | None:
        """Return the unit of a mean on a scale."""
        if self.is_logistic:
            return "%" if scale == "probability" else None
        if scale != "geometric mean":
            return self.names.unit_of(self.findings.model.outcome)
        return self.names.unit(self.original.column) if isinstance(self.original, s.Name) else None

    @property
    def in_scale(self) -> str:
        """Return "in thousands of dollars" where the words multiply that out and *b* does not."""
        unit = self.unit("outcome")
        return f"in {unit}" if unit and units.is_scaled(unit) else ""

    def scale_beside(self, size: Size, row: Estimate) -> str:
        """As `in_scale`, and "in dollars" where the words tell this amount in cents."""
        unit = self.change_unit(size)
        is_in_cents = units.has_cents(unit) and " cents" in self.size_in_words(size, row)
        return units.in_unit(unit) if is_in_cents else self.in_scale

    def change_unit(self, size: Size) -> str:
        if size.scale == "outcome":
            unit = self.unit(size.scale)
            return (
                ""
                if counted_things(self.outcome) and not unit
                else units.of_a_difference(unit, self.outcome)
            )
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
            is_small = size.scale == "percent" and abs(size.value) < 1
            places = apa.decimals_for(size.std_error, digits=1, least=2 if is_small else 1)
        elif size.scale == "outcome" and units.is_money(self.unit("outcome")):
            places = self.outcome_decimals(2 * size.std_error)
        elif size.scale != "outcome" or self.absorbed:  # No means stand beside it.
            unit = self.unit("outcome") if size.scale == "outcome" else None
            places = units.decimals_in(unit, apa.decimals_for(size.std_error))
        else:
            places = self.outcome_decimals(size.std_error / 2)
        return apa.shared_decimals(places, size.value, size.low, size.high)

    def outcome_decimals(self, yardstick: float) -> int:
        """Return the outcome's one precision, or more if an SD or SE is too small to show at it."""
        if self.is_logistic:
            return apa.decimals_for(yardstick)
        places = apa.decimals_for(yardstick, digits=1, least=self._usual_decimals)
        return units.decimals_in(self.unit("outcome"), places)

    @cached_property
    def _usual_decimals(self) -> int:
        squares = self.findings.squares
        is_about_the_mean = (
            self.findings.model.has_intercept and not self.findings.model.sample.weights
        )
        if not is_about_the_mean:
            return apa.spread_decimals(squares.sigma)
        return apa.spread_decimals(math.sqrt(squares.ss_total / max(squares.n - 1, 1)))

    def spread(self, value: float, sd: float) -> str:
        """Write a group's observed mean or its SD, for a bracket in running text."""
        return units.beside(apa.fixed(value, self.outcome_decimals(sd)), self.unit("outcome"))

    def size_in_words(self, size: Size, row: Estimate | None = None) -> str:
        """Write a difference without its sign: "3.2 g". Its coefficient `row` follows, if given."""
        unit, value = self.change_unit(size), abs(size.value)
        if row is None or size.value != row.estimate:
            return units.amount(self.number(size, value), unit)
        places = self.places.get(row, apa.estimate_decimals(row))
        if not units.is_money(unit):
            own = min(places, apa.estimate_decimals(row))
            own = own if apa.rounds_alike(value, own, places) else places
            return units.amount(apa.nonzero(value, units.decimals_in(unit, own)), unit)
        is_whole = self.are_whole_sums([size]) and apa.rounds_alike(value, 0, places)
        if units.are_said_to_the_cent([value], unit) and not (
            is_whole or apa.rounds_alike(value, 2, places)
        ):
            return units.amount(apa.nonzero(value, places), unit)
        return units.money(value, 0 if is_whole else places, unit)

    def are_whole_sums(self, sizes: Sequence[Size]) -> bool:
        """Beside means in whole dollars, only small amounts keep their cents."""
        is_money = all(units.is_money(self.change_unit(each)) for each in sizes)
        is_large = max(abs(each.value) for each in sizes) >= _LEAST_WITHOUT_CENTS
        return is_money and is_large and not self._usual_decimals

    def number(self, size: Size, value: float, decimals: int | None = None) -> str:
        return apa.nonzero(value, self.decimals(size) if decimals is None else decimals)

    def change(self, size: Size, decimals: int | None = None) -> str:
        """Write a signed difference, with its unit if it has one."""
        unit = self.change_unit(size)
        return units.amount(
            self.number(size, size.value, decimals), None if unit == "units" else unit
        )

    def is_manyfold(self, size: Size) -> bool:
        """From tenfold on, a multiple is easier to read than a percentage."""
        return size.scale == "percent" and size.value >= _TENFOLD

    def multiple(self, size: Size) -> tuple[str, Text]:
        """Return a percentage as a multiple, and its interval. The least has three digits."""
        ratio = size.as_multiple()
        places = apa.decimals_for(ratio.low or ratio.value, digits=3, least=0)
        return self.change(ratio, places), self.interval(ratio, decimals=places)

    def times(self, size: Size) -> str:
        return f"{self.multiple(size)[0]} times as high"

    def gap(self, size: Size, decimals: int | None = None) -> str:
        """Write a difference with its sign in a word: "3.2 g lower"."""
        amount = units.amount(self.number(size, abs(size.value), decimals), self.change_unit(size))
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
        places = self.outcome_decimals(2 * size.std_error)
        return apa.shared_decimals(places, size.low, size.high)

    def centre(self, size: Size, decimals: int | None = None) -> tuple[str, Text]:
        """Return a mean with its unit, and its interval."""
        places = self._centre_decimals(size) if decimals is None else decimals
        unit = self.unit(size.scale)
        value = units.amount(apa.fixed(size.value, places), unit)
        if size.low is None or size.high is None or self.is_brief or not self.means_have_intervals:
            return value, Text()
        sign = "%" if size.scale == "probability" else ""
        low, high = (
            units.beside(apa.nonzero(end, places), unit) + sign for end in (size.low, size.high)
        )
        return value, apa.interval(low, high, self.findings.level)

    def interval(
        self, size: Size, *, unsigned: bool = False, kind: str = "", decimals: int | None = None
    ) -> Text:
        """With `unsigned`, give the limits of "so much lower" as positive amounts.

        Those of "so many times as high" are then multiples too.
        """
        if unsigned and self.is_manyfold(size):
            return kind + self.multiple(size)[1]
        if size.low is None or size.high is None or self.is_brief:
            return Text()
        ends = (-size.high, -size.low) if unsigned and size.value < 0 else (size.low, size.high)
        sign, unit = "%" if size.scale == "percent" else "", self.change_unit(size)
        places = self.decimals(size) if decimals is None else decimals
        low, high = (units.beside(apa.nonzero(end, places), unit) + sign for end in ends)
        return kind + apa.interval(low, high, self.findings.level)
