"""What the page calls each of the `Options`, and where it stands.

Types, choices and defaults come from `Options`. One that is not listed here still gets a control,
under its own name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from twicefit.formulas.data.settings import ReadSettings
from twicefit.options import Options

_KINDS = {bool: "switch", int: "whole", float: "number", tuple: "list", Mapping: "pairs"}


@dataclass(frozen=True)
class _Look:
    label: str
    hint: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)
    example: str = ""
    takes_columns: bool = False


_ERRORS = {
    "classical": "Classical",
    "hc0": "Robust (HC0)",
    "hc1": "Robust (HC1)",
    "hc2": "Robust (HC2)",
    "hc3": "Robust (HC3)",
    "cr1": "Clustered (CR1)",
    "cr2": "Clustered (CR2)",
    "hac": "Newey-West",
}
_STYLES = {"full": "Full, with checks", "paper": "Paper, to hand in", "course": "Course answer"}

# The first section's controls stand among the outcome and the predictors.
_SECTIONS: dict[str, dict[str, _Look]] = {
    "": {
        "then": _Look("Steps"),
        "reference": _Look("Reference group"),
        "numeric": _Look("Treat as numbers"),
        "family": _Look("Kind of model", choices={"gaussian": "Linear", "binomial": "Logistic"}),
    },
    "Scales and new columns": {
        "scale": _Look("Scales"),
        "define": _Look("Computed columns", example="weight / height^2"),
    },
    "Exclusions": {
        "where": _Look("Keep only cases where"),
        "missing": _Look("Missing-value codes", "For one column, write age=-99.", example="-99"),
        "duplicates": _Look("Repeated rows", choices={"drop": "Count once", "keep": "Keep all"}),
        "complete": _Look("Also require a value in", takes_columns=True),
    },
    "Mediation": {
        "mediator": _Look("Mediators"),
    },
    "Errors, weights and panels": {
        "se": _Look("Standard errors", choices=_ERRORS),
        "cluster": _Look("Clusters", "Such as the person, class or site.", takes_columns=True),
        "weights": _Look("Weights", "Precision weights, not survey weights.", takes_columns=True),
        "ordered": _Look("Rows are in time order"),
        "sort": _Look("Order rows by", takes_columns=True),
        "lags": _Look("Lags"),
        "level": _Look("Confidence level"),
    },
    "Tests and predictions": {
        "focal": _Look("Main interest", "What the text and figure dwell on.", takes_columns=True),
        "test": _Look("Hypotheses", example="age > 0"),
        "predict": _Look("Predictions", example="age=30, group=control"),
        "bootstrap": _Look("Bootstrap resamples", example="None"),
        "permute": _Look("Permutations", example="None"),
        "seed": _Look("Random seed"),
        "term_tests": _Look(
            "Sums of squares", choices={"1": "Type I", "2": "Type II", "3": "Type III"}
        ),
        "contrasts": _Look("Pairwise correction"),
        "legacy": _Look("Checks and means of version 0.1.0"),
        "probes": _Look(
            "Simple slopes at", choices={"percentiles": "Percentiles", "sd": "Mean and ±1 SD"}
        ),
        "show_work": _Look("Show the working"),
    },
    "Labels and style": {
        "style": _Look("Report style", choices=_STYLES),
        "title": _Look("Title"),
        "cases": _Look("The rows are"),
        "label": _Look("Labels", "As in mid-sentence. A label may end in a unit: weight (kg)."),
        "unit": _Look("Units"),
        "decimals": _Look("Decimals"),
        "page": _Look("Paper size"),
    },
    "Reading the file": {
        "sheet": _Look("Sheet"),
        "header": _Look("Row of names"),
        "start": _Look("First row of data"),
        "rows": _Look("Rows to read"),
        "delimiter": _Look("Separator"),
        "encoding": _Look("Text encoding"),
        "decimal": _Look("Decimal mark"),
        "dates": _Look(
            "Dates", choices={"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}
        ),
        "keep": _Look("Codes that are real values", example="NA"),
        "read_as": _Look("Read a column as", example="time=h:mm"),
        "as_is": _Look("Take values as they stand"),
    },
}
READING = tuple(each.name for each in fields(ReadSettings))
SHARED = (
    *READING,
    *("where", "define", "scale", "duplicates", "reference"),
    *("label", "unit", "cases", "title", "style", "page", "decimals", "level"),
)
"""The options that stand at the top of the analysis file, and so hold for every model."""


@cache
def described_controls() -> dict[str, dict[str, Any]]:
    hints, defaults = get_type_hints(Options), Options()
    placed = {name: (at, look) for at, looks in _SECTIONS.items() for name, look in looks.items()}
    for name in hints:
        placed.setdefault(name, ("More", _Look(name.replace("_", " ").capitalize())))
    described = {}
    for name, (section, look) in placed.items():
        hint = _without_none(hints[name])
        values = get_args(hint) if get_origin(hint) is Literal else ()
        described[name] = vars(look) | {
            "name": name,
            "section": section,
            "kind": "choice" if values else _KINDS.get(get_origin(hint) or hint, "text"),
            "choices": {str(v): look.choices.get(str(v), str(v).capitalize()) for v in values},
            "default": getattr(defaults, name),
            "is_shared": name in SHARED,
            "is_reading": name in READING,
        }
    return described


def _without_none(hint: Any) -> Any:
    if get_origin(hint) in (Union, UnionType):
        return next(part for part in get_args(hint) if part is not NoneType)
    return hint
