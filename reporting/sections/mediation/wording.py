"""The names and numbers that a mediation's text, table and diagram share."""

from dataclasses import dataclass, replace
from functools import cached_property

from twicefit.formulas.fit.answers import Estimate
from twicefit.formulas.inference.mediation import Decomposition, PathEffect, PathEffectKind, Route
from twicefit.formulas.inference.paths import Path, parts_of
from twicefit.formulas.inference.predictors import Groups, Quantity, Setting
from twicefit.formulas.resampling.indirect import Mediation, MediationRow
from twicefit.formulas.sample.variables import Variable
from twicefit.reporting.document.text import Text, join, say, series
from twicefit.reporting.style import apa, units
from twicefit.reporting.style.names import Names
from twicefit.reporting.style.prose import the


@dataclass(frozen=True)
class PathWording:
    mediation: Mediation
    names: Names

    @property
    def found(self) -> Decomposition:
        return self.mediation.decomposition

    @property
    def level(self) -> float:
        return self.found.fit.level

    @property
    def alpha(self) -> float:
        return apa.alpha_of(self.level)

    @property
    def source(self) -> Variable:
        return self.found.predictor.variables[0]

    @property
    def parts(self) -> tuple[int, ...]:
        return parts_of(self.source)

    @property
    def predictor(self) -> str:
        return self.names.variable(self.source)

    @property
    def outcome(self) -> str:
        return self.names.variable(self.found.fit.model.outcome)

    @property
    def moderator(self) -> str:
        moderator = self.found.moderator
        return self.names.variable(moderator.variables[0]) if moderator else ""

    @property
    def is_serial(self) -> bool:
        return any(len(route) > 1 for route in self.found.routes)

    @property
    def roles(self) -> set[str]:
        """The names of the variables that are not covariates."""
        found = self.found
        return {each.name for each in (self.source, *found.mediators, found.moderator) if each}

    def effects(self, *kinds: PathEffectKind, part: int | None = None) -> list[PathEffect]:
        return [e for e in self.found.effects if e.kind in kinds and part in (None, e.part)]

    def stops(self, route: Route) -> list[str]:
        mediators = {each.name: each for each in self.found.mediators}
        return [self.names.variable(mediators[name]) for name in route]

    def through(self, route: Route) -> str:
        """Return "through a and then b", or "through a alone" where it must be told from that."""
        is_shared = any(route[0] in other for other in self.found.routes if other != route)
        alone = " alone" if len(route) == 1 and is_shared else ""
        return f"through {' and then '.join(map(the, self.stops(route)))}{alone}"

    def comparison(self, part: int) -> str:
        """Return "treated vs. control" for groups, and nothing for a quantity."""
        predictor = self.found.predictor
        if not isinstance(predictor, Groups):
            return ""
        this, that = predictor.levels[part or 1], predictor.levels[0]
        return f"{self.names.member(self.source, this)} vs. {self.names.level(self.source, that)}"

    def compared(self, part: int) -> str:
        """Return the same for running text: "for men versus women"."""
        predictor = self.found.predictor
        assert isinstance(predictor, Groups)
        this = self.names.group(self.source, predictor.levels[part or 1])[1]
        that = self.names.group(self.source, predictor.levels[0], again=True)[1]
        return f"for {this} versus {that}"

    def value(self, setting: Setting) -> str:
        predictor = setting.predictor
        if isinstance(predictor, Groups):
            return self.names.level(predictor.variable, str(setting.value))
        if predictor.is_date:
            return apa.date(float(setting.value))
        value = float(setting.value)
        if setting.sds is not None:
            value = round(value, apa.decimals_for(predictor.sd))
        unit = self.names.unit_of(predictor.variables[0])
        return units.amount(apa.ungrouped(apa.plain(value, 6), *predictor.limits, unit), unit)

    def condition(self, setting: Setting) -> str:
        """Name a value of the moderator so that it can stand alone."""
        if isinstance(setting.predictor, Groups):
            return self.names.member(setting.predictor.variable, str(setting.value))
        return f"{self.moderator} = {self.value(setting)}"

    def where(self, setting: Setting, *, again: bool = False) -> str:
        if isinstance(setting.predictor, Groups):
            return self.names.where(setting.predictor.variable, str(setting.value))
        shown = self.value(setting)
        unit = self.names.unit_of(setting.predictor.variables[0])
        return f"at {shown}" if again else f"when {units.subject_was(self.moderator, unit)} {shown}"

    def chosen_values(self) -> Text:
        """Say how a numeric moderator's values were chosen, unless they are all that it has."""
        moderator, name = self.found.moderator, the(self.moderator)
        if not isinstance(moderator, Quantity):
            return Text()
        if moderator.probes[0].sds is not None:
            return say("the mean of {w} and one *SD* to each side", w=name)
        if moderator.probes[0].percentile is None:
            return Text()
        return say("the 16th, 50th, and 84th percentiles of {w}", w=name)

    def probes(self) -> Text:
        chosen = self.chosen_values()
        return "Conditional estimates are at " + chosen + "." if chosen else Text()

    def covariates(self) -> Text:
        """Say what each model adjusts for, if anything."""
        found = self.found
        models: dict[frozenset[str], tuple[list[str], list[str]]] = {}
        for equation in found.equations:
            model = equation.fit.model
            own = [self.names.variable(v) for v in model.variables if v.name not in self.roles]
            models.setdefault(frozenset(own), (own, []))[1].append(
                self.names.variable(model.outcome)
            )
        return join(
            say(
                "{which} adjusted for {covariates}.",
                which=_models(outcomes, are_all=len(models) == 1),
                covariates=series(map(the, own))
                if len(own) < 9
                else apa.counted(len(own), "covariate"),
            )
            for own, outcomes in models.values()
            if own
        )

    def other_errors(self) -> Text:
        """Name the models that took robust errors for a variance of their own."""
        fits = self.found.other_errors
        if not fits:
            return Text()
        outcome = self.found.fit.model.outcome
        models = [
            "the total effect"
            if fit.model.outcome is outcome
            else f"the model of {the(self.names.variable(fit.model.outcome))}"
            for fit in fits
        ]
        kinds = series(dict.fromkeys(fit.errors.kind.upper() for fit in fits), "or")
        return say(
            "except for {models}, where unequal variance called for heteroscedasticity-consistent "
            "({kinds}) errors",
            kinds=kinds,
            models=series(models),
        )

    @cached_property
    def decimals(self) -> dict[Path | PathEffect, int]:
        """The precision of each row of the table, which the diagram follows."""
        rows: dict[Path | PathEffect, Estimate] = {path: path.row for path in self.found.paths}
        like = self.found.paths[0].row
        for effect, row in self.mediation.rows.items():
            rows[effect] = replace(like, estimate=row.estimate, std_error=row.std_error)
        return dict(zip(rows, apa.column_decimals(list(rows.values())), strict=True))

    def statistics(self, effect: PathEffect) -> Text:
        """Return an effect's size and interval, with its test if it has one."""
        if effect.test:
            return apa.estimate_statistics(effect.test, self.level, decimals=self.decimals[effect])
        size, error, low, high = shown(self.mediation.rows[effect], self.decimals[effect])
        parts = [apa.stat("*b*", size), apa.stat("*SE*", error)]
        return join([*parts, apa.interval(low, high, self.level)], ", ")

    def sized(self, effect: PathEffect, where: str = "") -> Text:
        """Return "0.24 for women, 95% CI [0.01, 0.53]"."""
        size, _, low, high = shown(self.mediation.rows[effect], self.decimals[effect])
        return join([size, where]) + ", " + apa.interval(low, high, self.level)

    def excludes_zero(self, effect: PathEffect) -> bool:
        row = self.mediation.rows[effect]
        return (row.conf_low or 0) > 0 or (row.conf_high or 0) < 0


def shown(row: MediationRow, places: int) -> tuple[str, str, str, str]:
    """Return the estimate, its SE and its limits, at one precision."""
    low, high = (apa.nonzero(end or 0.0, places) for end in (row.conf_low, row.conf_high))
    return apa.fixed(row.estimate, places), apa.fixed(row.std_error, places), low, high


def _models(outcomes: list[str], *, are_all: bool) -> Text:
    if are_all:
        return say("Every path was")
    noun = "model" if len(outcomes) == 1 else "models"
    return f"The {noun} of " + series(outcomes)
