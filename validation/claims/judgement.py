"""Judge a published figure against a fresh result."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from twicefit.formulas.common.errors import InputError
from twicefit.validation.json_paths import follow, spelled

from .arithmetic import ClaimedValue, Steps
from .printed import Printed

MONTE_CARLO_SDS = 3

Declared: TypeAlias = Literal["erratum", "rounded", "mislabelled", "no_data"]
Status: TypeAlias = Literal[
    "reproduces",
    "within Monte Carlo error",
    "rounded",
    "erratum",
    "differs",
    "data not available",
]
Fault: TypeAlias = Literal["undeclared", "undefined", "right is wrong", "printed is right"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    steps: Steps
    """Its key in the file: a path, or a description if the claim has arithmetic of its own."""
    printed: Printed
    value: ClaimedValue
    declared: Declared | None = None
    reason: str = ""
    right: Printed | None = None
    replicates: int | None = None
    """How many resamples or samples the printed figure rests on, if not as many as ours."""
    mc_error: ClaimedValue | None = None
    """The printed figure's Monte Carlo SD, where the results do not give it."""


@dataclass(frozen=True, kw_only=True)
class Judgement:
    claim: Claim
    status: Status
    computed: Decimal | None = None
    mc_error: Decimal = Decimal(0)
    """The SD of the gap between the printed figure and ours, by chance alone."""
    fault: Fault | None = None

    @property
    def fails(self) -> bool:
        return self.fault is not None


def without_data(claim: Claim) -> Judgement:
    fault: Fault | None = None if claim.declared == "no_data" else "undeclared"
    return Judgement(claim=claim, status="data not available", fault=fault)


def judge(claim: Claim, report: Mapping[str, Any]) -> Judgement:
    computed, error = _computed(claim.value, report, claim.replicates)
    if claim.mc_error:
        stated, _ = _computed(claim.mc_error, report, None)
        error = abs(stated or Decimal(0))
    if computed is None:
        return Judgement(claim=claim, status="differs", fault="undefined")
    leeway = MONTE_CARLO_SDS * error
    is_near = claim.printed.admits(computed, leeway)
    status: Status = "differs"
    fault: Fault | None = None
    if claim.right is None:
        if not is_near:
            fault = "undeclared"
        elif claim.declared == "mislabelled":
            status = "erratum"
        else:
            status = "reproduces" if claim.printed.admits(computed) else "within Monte Carlo error"
    elif is_near:
        fault = "printed is right"
    elif not claim.right.admits(computed, leeway):
        fault = "right is wrong"
    else:
        status = "rounded" if claim.declared == "rounded" else "erratum"
    return Judgement(claim=claim, status=status, computed=computed, mc_error=error, fault=fault)


def _computed(
    expression: ClaimedValue, report: Mapping[str, Any], replicates: int | None
) -> tuple[Decimal | None, Decimal]:
    """Return the value and its Monte Carlo error. Errors are added, since they may be related."""
    trails = {steps: follow(report, steps) for steps in expression.paths}
    found = {steps: _number(steps, trail) for steps, trail in trails.items()}
    values = {steps: value for steps, value in found.items() if value is not None}
    result = expression.of(values) if len(values) == len(found) else None
    total = Decimal(0)
    for steps, trail in trails.items():
        if result is not None and (error := _mc_error(steps[-1], trail, replicates)):
            moved = expression.of(values | {steps: values[steps] + error})
            total += 0 if moved is None else abs(moved - result)
    return result, total


def _number(steps: Steps, trail: list[Any]) -> Decimal | None:
    row, value = trail[-2:]
    if value is None:
        return None
    if type(value) not in (int, float):
        inner = (
            f", such as {spelled([*steps, *list(value)[:1]])}" if isinstance(value, dict) else ""
        )
        raise InputError(f"{spelled(steps)} is not a number. Give the path to one{inner}.")
    if steps[-1] == "p_value" and value < 1e-300 and row.get("log_p"):
        return Decimal(row["log_p"]).exp()
    return Decimal(repr(value))


def _mc_error(key: str, trail: list[Any], replicates: int | None) -> Decimal:
    """Both the published run and ours are random, so their variances add."""
    row = trail[-2]
    name = "mc_error" if key == "share" else f"{key}_mc_error"
    if not (isinstance(row, dict) and row.get(name)):
        return Decimal(0)
    # A mediation's rows share one run, which is described beside them.
    records = [*reversed(trail), trail[0].get("mediation_method")]
    ours = next(each["count"] for each in records if isinstance(each, dict) and "count" in each)
    return Decimal(row[name]) * (1 + Decimal(ours) / (replicates or ours)).sqrt()
