"""The phrases that every passage shares: those for the outcome, and predictors and their values."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from twicefit.formulas.inference.effects import At, Effect
from twicefit.formulas.inference.predictors import (
    DAYS_IN_A_YEAR,
    Groups,
    Predictor,
    Quantity,
    Setting,
    Tangle,
    settings_of,
)
from twicefit.formulas.inference.topics import Topic
from twicefit.formulas.sample.variables import FactorVariable
from twicefit.reporting.document.text import Text, Words, join, say, series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.frames import GroupFrame, together, wherever
from twicefit.reporting.style.groups import as_a_code
from twicefit.reporting.style.marks import unmarked
from twicefit.reporting.style.names import product, with_unit
from twicefit.reporting.style.nouns import (
    counted_things,
    head,
    is_plural,
    levels_of,
    the_each,
)
from twicefit.reporting.style.prose import interaction, some_of, the

from .outcome_voice import OutcomeVoice

_MOST_WORDS_FOR_TWO = 5
_TIMES = {1 / 86_400: "second", 1 / 1440: "minute", 1 / 24: "hour"}
_PERIOD_NAME = "(?i)((birth|calendar|model|survey) )?year|month|week|day|year of .*"
_SDS = {-1: "*M* − 1 *SD*", 0: "*M*", 1: "*M* + 1 *SD*"}
_PERIODS = {DAYS_IN_A_YEAR: "year", 1: "day", 30: "30 days", 1 / 24: "hour"}


@dataclass(frozen=True)
class Voice(OutcomeVoice):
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
            found |= dict.fromkeys(columns if isinstance(each, Tangle) else [self.slope_name(each)])
        return list(found)

    def source(self, predictor: Groups | Quantity) -> str:
        """Name what a predictor's values are values of: the column, before any transform."""
        is_column = isinstance(predictor, Quantity) and predictor.is_column
        return self.names.column(predictor.name) if is_column else self.predictor(predictor)

    def topic(self, topic: Topic) -> str:
        return product([self.predictor(each) for each in topic.predictors])

    def term(self, topic: Topic) -> str:
        """Name a topic in running text: "the number of rooms", "the interaction between …"."""
        names = [
            self.slope_name(each) if isinstance(each, Quantity) else self.predictor(each)
            for each in topic.predictors
        ]
        return interaction(names) if len(names) > 1 else the(names[0])

    def common_slope(self, topic: Topic) -> str:
        """Open a sentence on a covariate whose slope was found to differ between groups."""
        checks = (each.equal_slopes for each in self.findings.passages)
        differs = any(
            topic.predictors[0] is each.covariate
            for check in checks
            if check and self.is_significant(check.test)
            for each in check.separate
        )
        return "with one slope for all groups" if differs else ""

    def heading(self, predictor: Groups | Quantity) -> str:
        return with_unit(apa.capitalized(self.source(predictor)), self.source_unit(predictor))

    def source_unit(self, predictor: Groups | Quantity) -> str | None:
        is_factor = isinstance(predictor, Groups)
        return (
            self.names.unit_of(predictor.variables[0])
            if is_factor
            else self.names.unit(predictor.name)
        )

    def increment(self, quantity: Quantity, *, per_unit: bool = False) -> str:
        """Return the subject of "was associated with": "each 1-year increase in age"."""
        step, name = quantity.increment, self.predictor(quantity)
        size, unit = (
            apa.plain(1 if per_unit else step.size),
            self.names.unit_of(quantity.variables[0]),
        )
        if step.kind == "percent":
            is_double = step.size == 100
            return (
                f"each doubling of {the(name)}"
                if is_double
                else f"each {size}% increase in {the(name)}"
            )
        if step.kind == "sd":
            return f"each increase of one standard deviation in {the(name)}"
        if step.kind == "units":
            if quantity.is_date:
                return f"each successive {_PERIODS[step.size]} of {name}"
            if quantity.is_time and step.size in _TIMES:
                return units.step("1", f"{_TIMES[step.size]}s", name)
            if size == "1" and re.fullmatch(_PERIOD_NAME, name):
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

    def between(self, this: Setting, that: Setting, *, again: bool = False) -> str:
        first, second = frames = self._frames([this, that], again=again)
        # The order is that of the difference, and "Diets 2 and 1" would look like a slip.
        if first.before[:1].isupper() and (len(first.word), first.word) > (
            len(second.word),
            second.word,
        ):
            return f"between {first.noun} and {second.noun}"
        return "between " + together(frames)

    def by(self, groups: Groups) -> str:
        """Say what differed: "by species", but "between smokers and nonsmokers"."""
        names, variable = self.names, groups.variable
        # An activity's groups have no good names: "adults with smoking".
        is_had = names.is_yes_or_no(variable) and not names.frame(variable, groups.levels[0]).alone
        if names.is_indicator(variable) or is_had:
            return self.between(*settings_of(groups)[::-1])
        return f"by {the(self.predictor(groups))}"

    def cell(self, setting: Setting) -> str:
        """Show a level or a value in a table or legend."""
        predictor = setting.predictor
        if isinstance(predictor, Groups):
            return self.names.level(predictor.variable, str(setting.value))
        value = float(setting.value)
        if predictor.is_date:
            return apa.date(value)
        unit = self.names.unit(predictor.name)
        if setting.sds is not None:
            return apa.ungrouped(
                apa.fixed(value, apa.decimals_for(predictor.sd)), *predictor.limits, unit
            )
        shown = apa.plain(value, 15)
        if setting.percentile is not None:  # The three share one precision.
            probes = [apa.plain(float(each.value), 15) for each in predictor.probes]
            places = max(len(each.partition(".")[2]) for each in probes)
            shown = shown if "×" in "".join(probes) else unmarked(apa.fixed(value, places))
        return apa.ungrouped(shown, *predictor.limits, unit)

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
        unit = self.names.unit(quantity.name)
        places = units.decimals_in(unit, places)
        return units.amount(apa.ungrouped(apa.fixed(value, places), *quantity.limits, unit), unit)

    def group(self, setting: Setting, *, again: bool = False) -> tuple[str, str]:
        assert isinstance(setting.predictor, Groups)
        return self.names.group(setting.predictor.variable, str(setting.value), again=again)

    def wherever(self, groups: Sequence[Setting], *, again: bool = False) -> str:
        """Say that something holds in several groups: "in the beef and soy groups"."""
        return wherever(self._frames(groups, again=again))

    def _frames(self, groups: Sequence[Setting], *, again: bool = False) -> list[GroupFrame]:
        return [
            self.names.frame(each.predictor.variables[0], str(each.value), again=again or place > 0)
            for place, each in enumerate(groups)
        ]

    def where(self, setting: Setting, *, again: bool = False) -> str:
        """Say where something holds: "for women", "when age was 30 years", then "at 40 years"."""
        predictor = setting.predictor
        if isinstance(predictor, Groups):
            return self.names.where(predictor.variable, str(setting.value), again=again)
        if predictor.is_date:
            return f"on {self.cell(setting)}"
        name, unit = self.source(predictor), self.names.unit(predictor.name)
        if counted_things(name, unit) == name:  # "Years of service" is its own unit.
            return f"at {units.amount(self.cell(setting), head(name) if again else name)}"
        shown = units.given(self.cell(setting), unit)
        return f"at {shown}" if again else f"when {the(name)} {units.was(name)} {shown}"

    def among(self, setting: Setting) -> str:
        """Open a sentence that goes on to compare other groups with "for"."""
        where = self.where(setting)
        return re.sub("^for ", "among ", where) if is_plural(where.removeprefix("for ")) else where

    def everywhere(self, at: At, *, again: bool = False) -> str:
        if len(at) == 1:
            return self.where(at[0], again=again)
        # "For men in the control group" is one place, but "for men for Diet 2" is not English.
        places = sorted(map(self.where, at), key=lambda each: not each.startswith("for "))
        if len({each.split()[0] for each in places}) == len(at):
            return " ".join(places)
        return f"when {series(map(self._had_value, at))}"

    def _had_value(self, setting: Setting) -> str:
        shown, predictor = self.cell(setting), setting.predictor
        if isinstance(predictor, Groups):
            return f"{units.subject_was(self.source(predictor))} {as_a_code(shown)}"
        unit = self.source_unit(predictor)
        return f"{units.subject_was(self.source(predictor), unit)} {units.given(shown, unit)}"

    def toward(self, quantity: Groups | Quantity, *, is_higher: bool = True) -> str:
        """Name one end of a moderator: "at higher values of age", "with more years of service"."""
        name = self.source(quantity)
        if counted_things(name, self.source_unit(quantity)) == name:
            return f"with {'more' if is_higher else 'fewer'} {name}"
        return f"at {'higher' if is_higher else 'lower'} values of {the(name)}"

    def how_chosen(self, predictor: Groups | Quantity) -> Text:
        """Say, for a bracket after a quantity's values, how they were chosen."""
        first = settings_of(predictor)[0]
        if first.sds is not None:
            return say("*M* − 1 *SD*, *M*, and *M* + 1 *SD*")
        return say("" if first.percentile is None else "the 16th, 50th, and 84th percentiles")

    def percentiles(self, predictors: Iterable[Groups | Quantity]) -> Text:
        """Say how the values of quantities were chosen."""
        quantities = [p for p in predictors if isinstance(p, Quantity)]
        ranked = [the(self.source(p)) for p in quantities if p.probes[0].percentile is not None]
        spread = [p for p in quantities if p.probes[0].sds is not None]
        sentences = []
        if ranked:
            whose = "its" if len(ranked) == 1 else "their"
            which = f" are {whose} 16th, 50th, and 84th percentiles."
            sentences.append("The values of " + series(ranked) + which)
        if spread:
            names = series(the(self.source(each)) for each in spread)
            template = "The values of {names} are the mean and 1 *SD* below and above it."
            sentences.append(say(template, names=names))
        for each in spread:
            low, high = each.limits
            outside = [self.cell(at) for at in each.probes if not low <= float(at.value) <= high]
            if outside:
                template = "The observed range of {name} does not reach {values}."
                sentences.append(
                    say(template, name=the(self.source(each)), values=series(outside, "or"))
                )
        return join(sentences)

    def held(self, shown: Sequence[Predictor]) -> Text:
        """Say where the predictors that are not `shown` stand, as a clause, if that matters."""
        if self.findings.is_balanced:
            return Text()
        names = {each.name for each in shown}
        return self.standing([p for p in self.findings.predictors if p.name not in names])

    def adjustment(self, shown: Sequence[Predictor]) -> Text:
        """Say how the other predictors enter a group's mean, as a clause."""
        if not self.is_logistic:
            return self.held(shown)
        names = {each.name for each in shown}
        if not (others := self.listed(p for p in self.findings.predictors if p.name not in names)):
            return Text()
        named = series(the_each(others)) if len(others) < 4 else "the other predictors"
        return say("averaged over the observed values of {others}", others=named)

    def standing(self, predictors: Sequence[Predictor]) -> Text:
        observed = [each for each in predictors if each.is_as_observed]
        predictors = [each for each in predictors if each not in observed]
        factors = [
            each
            for each in predictors
            if all(isinstance(v, FactorVariable) for v in each.variables)
            or (isinstance(each, Groups) and each.is_centred_apart)
        ]
        dummies = [p for p in predictors if isinstance(p, Groups) and p not in factors]
        logged = [p for p in predictors if isinstance(p, Quantity) and p.is_centred_apart]
        # It is the column that stands at its mean, and not its square.
        columns = (
            n
            for p in predictors
            if p not in (*factors, *dummies, *logged)
            for v in p.variables
            for n in v.sources
        )
        numeric = [*map(self.names.column, dict.fromkeys(columns)), *map(self.slope_name, logged)]
        clauses: list[Words] = []
        if len(numeric) + len(dummies) > 2:
            scale = " on the model’s scale" if logged else ""
            kind = "numeric covariates" if factors or observed else "other predictors"
            clauses.append(f"the {kind} at their means{scale}")
            numeric, dummies = [], []
        if numeric:
            ending = "their mean" if is_plural(numeric[0]) else "its mean"
            ending = ending if len(numeric) == 1 else "their means"
            clauses.append(f"{series(map(the, numeric))} at {ending}")
        if dummies:  # The mean of a column of 0 and 1 is the share of its groups.
            levels = levels_of([self.predictor(each) for each in dummies])
            clauses.append(f"{levels} in their observed proportions")
        if observed:
            link = "with " if len(clauses) == 1 else ""
            levels = self._levels_of(observed)
            shares = f"{levels} in their observed proportions"
            if " with" in levels:
                shares = f"the observed proportions of {levels}"
            clauses.append(link + shares)
        if factors:
            link = "with " if len(clauses) == 1 else ""
            levels = self._levels_of(factors)
            # "With cars with a sunroof … weighted equally" would garble.
            equal = (
                f"equal weight for {levels}" if " with" in levels else f"{levels} weighted equally"
            )
            clauses.append(link + equal)
        return "with " + series(clauses) if clauses else Text()

    def _levels_of(self, factors: Sequence[Predictor]) -> str:
        """Name two groups if that is as short as naming their variable."""
        names = [self.predictor(each) for each in factors]
        if len(factors) > 2:
            return "the levels of the other factors"
        if (
            len(factors) == 1
            and isinstance(groups := factors[0], Groups)
            and len(groups.levels) == 2
        ):
            both = together(self._frames(settings_of(groups)))
            if self.names.is_yes_or_no(groups.variable):
                return together(self._frames(settings_of(groups)[::-1]))
            if len(both.split()) <= _MOST_WORDS_FOR_TWO:
                return both
        return levels_of(names)
