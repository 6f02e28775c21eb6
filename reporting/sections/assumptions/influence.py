"""The verdict on outliers and influential rows, in words."""

from twicefit.reporting.document.text import Text, Words, join, say
from twicefit.reporting.style import apa
from twicefit.validation.assumptions.outliers import MOST_COUNTED, InfluentialRows

from .phrases import Context, Finding, apart, rows


def describe(check: InfluentialRows, context: Context) -> Finding:
    distance = check.max_cooks_distance
    parts: list[Words] = [
        f"The largest Cook’s distance is {apa.nonzero(distance)} (row {check.max_cooks_row}).",
        _outliers(check),
        _omission(check, context),
    ]
    if check.needs_checking:
        records, them = ("record", "it") if len(check.named_rows) == 1 else ("records", "them")
        parts.append(
            f"Check the {records} for errors, and report the results with and without {them}."
            if check.verdict == "problem"
            else f"Check the {records} for errors; being unusual is no reason to delete {them}."
        )
    if check.n_full_leverage:
        parts.append(
            say(
                "The model fits {rows} exactly (leverage 1), so some estimates rest on a single "
                "row, whose influence cannot be measured. Check for a mistyped value, or merge a "
                "group of one with another.",
                rows=rows(check.full_leverage_rows, check.n_full_leverage),
            )
        )
    warning = say("the estimates or their precision depend on {rows}", rows=rows(check.named_rows))
    return Finding(join(parts), warning)


def _outliers(check: InfluentialRows) -> Words:
    if not check.n_outliers:
        return ""
    if check.max_studentized is None:
        return f"Row {check.max_studentized_row} accounts for virtually all the residual variance."
    amount = apa.spelled(check.n_outliers)
    size = f"studentized residual {apa.fixed(check.max_studentized)}"
    if check.n_outliers == 1:
        return (
            f"Row {check.max_studentized_row} lies farther from the fit than normal errors "
            f"would explain ({size})."
        )
    opening = "At least" if check.n_outliers >= MOST_COUNTED else "In all,"
    return (
        f"{opening} {amount} rows lie farther from the fit than normal errors would explain; "
        f"the farthest is row {check.max_studentized_row} ({size})."
    )


def _omission(check: InfluentialRows, context: Context) -> Words:
    omission = check.omission
    if not omission:
        return ""
    decimals = apa.decimals_for(omission.std_error)
    after, before = apart(omission.estimate_without, omission.estimate, decimals)
    spread = Text()
    if check.n_outliers:
        sd = apart(omission.sigma_without, omission.sigma, apa.decimals_for(omission.sigma_without))
        spread = say(", and the residual *SD* is {a} rather than {b}", a=sd[0], b=sd[1])
    return say(
        "Without {rows}, the estimate for {name}{most} is {after} rather than {before}{spread}.",
        most=", which moves most," if len(context.assessment.model.columns) > 2 else "",
        rows=rows(check.named_rows),
        name=context.coefficient(omission.term),
        after=after,
        before=before,
        spread=spread,
    )
