"""Run every check on a fit."""

from dataclasses import dataclass, replace
from typing import Any

from twicefit.formulas.data.table import Table
from twicefit.formulas.fit.covariance import Covariance
from twicefit.formulas.fit.protocols import LeastSquaresFit
from twicefit.formulas.inference.influence import largest
from twicefit.formulas.inference.mediation import Decomposition
from twicefit.formulas.model.records import Model
from twicefit.formulas.sample.variables import Variable

from .added_powers import Bend
from .collinearity import Collinearity, check_collinearity
from .grading import FTest, Grade
from .independence import Independence, check_independence
from .levene import levene_by_group
from .linearity import Linearity, check_linearity
from .normality import Normality, check_normality
from .outliers import NOTICEABLE_COOK, InfluentialRows, check_influence, flagged_rows
from .patterns import Patterns, find_patterns
from .piles import Pile, find_piles
from .residuals import Residuals
from .variance import EqualVariance, check_equal_variance, has_uneven_thirds

_OF_RESIDUALS = ("linearity", "independence", "normality", "equal_variance", "influence")


@dataclass(frozen=True, kw_only=True, eq=False)
class ResidualChecks:
    linearity: Linearity
    independence: Independence
    normality: Normality
    equal_variance: EqualVariance
    levene_by_group: dict[str, FTest]
    """By predictor, where there is no one test of all cells. It has no part in any verdict."""
    has_uneven_thirds: bool
    """The spread differs visibly along the fitted values. It has no part in any verdict."""
    piles: tuple[Pile, ...]
    influence: InfluentialRows
    patterns: Patterns


@dataclass(frozen=True, kw_only=True, eq=False)
class MediatorRow:
    """A row that is influential in a mediator's regression, and not in the outcome's."""

    mediator: Variable
    cooks_distance: float


@dataclass(frozen=True, kw_only=True, eq=False)
class OtherSpread:
    """Why another of a mediation's regressions took robust errors."""

    outcome: Variable
    errors: Covariance
    check: EqualVariance


@dataclass(frozen=True, kw_only=True, eq=False)
class Assessment:
    model: Model
    errors: Covariance
    df_residual: int
    is_scant: bool
    """Too few rows are left over for the residuals to be judged."""
    is_binary: bool
    predictors: dict[str, Variable]
    max_leverage: float
    checks: ResidualChecks | None
    """None for a perfect fit, and for a model that has checks of its own."""
    collinearity: Collinearity
    flagged: tuple[int, ...]
    """The positions of the outlying or influential rows, without which findings are retested."""
    mediator_row: MediatorRow | None = None
    """It is among the flagged ones."""
    other_spreads: tuple[OtherSpread, ...] = ()
    mediators: tuple["Assessment", ...] = ()
    """Of the mediators' own regressions."""
    hidden_bends: tuple[Bend, ...] = ()
    """They are clear only without the flagged rows."""
    faded_bends: tuple[Bend, ...] = ()
    """They are significant only with the flagged rows; each has its test without them."""

    @property
    def verdicts(self) -> dict[str, Grade]:
        of_residuals: dict[str, Grade] = {
            key: getattr(self.checks, key).verdict if self.checks else "cannot be judged"
            for key in _OF_RESIDUALS
        }
        return of_residuals | {"collinearity": self.collinearity.verdict}

    @property
    def bent(self) -> tuple[str, ...]:
        """The data columns along which the model's form clearly fails."""
        found = self.checks and self.checks.linearity
        if not (found and found.culprit and found.culprit.predictor):
            return ()
        # Even a modest departure from a fitted curve can take its turn away.
        is_clear = found.verdict == "problem" or (found.culprit.exponent or 0) > 2
        return self.predictors[found.culprit.predictor].sources if is_clear else ()

    @property
    def wants_squares(self) -> list[Variable]:
        """The predictors whose squares the model clearly lacks."""
        check = self.checks and self.checks.linearity
        bends = (check.culprit, *check.further) if check and check.culprit else ()
        return [self.predictors[str(bend.predictor)] for bend in bends if bend.exponent == 2]

    def numbers(self) -> dict[str, Any]:
        """Return the JSON report's "diagnostics"."""
        checks, no_test = self.checks, {"statistic": None, "p_value": None}
        by_group = checks.levene_by_group if checks else {}
        return {
            "verdicts": self.verdicts,
            "breusch_pagan": (checks and checks.equal_variance.breusch_pagan) or no_test,
            "durbin_watson": (checks and checks.independence.durbin_watson) or no_test,
            "shapiro_wilk": (checks and checks.normality.shapiro_wilk) or no_test,
            "max_cooks_distance": checks and checks.influence.max_cooks_distance,
            "max_leverage": self.max_leverage,
            "mediator_cooks_distance": self.mediator_row and self.mediator_row.cooks_distance,
            "other_equal_variance": [each.check for each in self.other_spreads],
            "mediator_linearity": [each.checks.linearity for each in self.mediators if each.checks],
            "levene_by_group": [{"term": name, **vars(test)} for name, test in by_group.items()],
            "hidden_bends": self.hidden_bends,
            "faded_bends": self.faded_bends,
            **({"piles": checks.piles} if checks and checks.piles else {}),
            **{key: checks and getattr(checks, key) for key in _OF_RESIDUALS},
            "collinearity": self.collinearity,
        }


def assess(
    fit: LeastSquaresFit,
    *,
    table: Table | None = None,
    ordered: bool = False,
    legacy: bool = False,
    equal_variance: EqualVariance | None = None,
) -> Assessment:
    """Judge a fit's assumptions.

    `table` is the whole data set, which is searched for an identifier that repeats. `ordered`
    states that the rows are in time order; only then is the Durbin-Watson statistic judged.
    `equal_variance` is that check, if it was already run to choose the errors.
    """
    residuals, checks = Residuals(fit), None
    if not fit.is_perfect:
        linearity, influence = check_linearity(residuals), check_influence(residuals, legacy=legacy)
        spread = equal_variance or check_equal_variance(residuals)
        checks = ResidualChecks(
            linearity=linearity,
            independence=check_independence(residuals, table, ordered=ordered, legacy=legacy),
            normality=check_normality(residuals),
            equal_variance=spread,
            levene_by_group={} if spread.levene else levene_by_group(residuals),
            has_uneven_thirds=has_uneven_thirds(residuals),
            piles=tuple(find_piles(residuals)),
            influence=influence,
            patterns=find_patterns(residuals, linearity.curvature, ordered=ordered, legacy=legacy),
        )
    return Assessment(
        model=fit.model,
        errors=fit.errors,
        df_residual=residuals.df,
        is_scant=residuals.is_scant,
        is_binary=residuals.is_binary,
        predictors={predictor.name: predictor for predictor in residuals.predictors.values()},
        max_leverage=min(float(residuals.rows.leverage.max()), 1.0),
        checks=checks,
        collinearity=check_collinearity(residuals, legacy=legacy),
        flagged=flagged_rows(residuals, checks.influence, legacy=legacy) if checks else (),
    )


def with_mediators(assessment: Assessment, paths: Decomposition) -> Assessment:
    """Check the mediators' regressions too, and flag their most influential row if it is so."""
    spreads = tuple(
        OtherSpread(
            outcome=fit.model.outcome, errors=fit.errors, check=check_equal_variance(Residuals(fit))
        )
        for fit in paths.other_errors
    )
    fits = [equation.fit for equation in paths.equations[:-1]]
    found = replace(assessment, other_spreads=spreads, mediators=tuple(map(assess, fits)))
    for fit in fits:
        residuals = Residuals(fit)
        top = int(largest(residuals.cooks_distance)[0])
        distance = float(residuals.cooks_distance[top])
        least = found.mediator_row.cooks_distance if found.mediator_row else NOTICEABLE_COOK
        if distance >= least and top not in assessment.flagged and not assessment.is_scant:
            row = MediatorRow(mediator=fit.model.outcome, cooks_distance=distance)
            found = replace(
                found, flagged=tuple(sorted([*assessment.flagged, top])), mediator_row=row
            )
    return found
