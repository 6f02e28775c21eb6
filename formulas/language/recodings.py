"""Reading the calls that only definitions and conditions on rows may hold."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, cast

from twicefit.formulas.common.errors import FormulaError
from twicefit.formulas.common.keywords import as_flags

from . import arguments
from . import syntax as s
from .parser import Node
from .trees import number_text

FUNCTIONS = ("cut", "ifelse", "is.na", "rowMeans", "rowSums")

_Translate = Callable[[Node], s.Expression]


def recoding(call: Node, translate: _Translate) -> s.Recoding:
    match call.value:
        case "ifelse":
            given = arguments.match(call, ("test", "yes", "no"))
            return s.IfElse(*(translate(given[name]) for name in ("test", "yes", "no")))
        case "is.na":
            return s.IsMissing(translate(arguments.match(call, ("x",))["x"]))
        case "cut":
            return _cut(call, translate)
    return _row_summary(call, translate)


def not_in_formula(call: Node) -> FormulaError:
    (flag,) = as_flags({"define": {"new": call.spot.text}})
    return call.spot.error(
        f"{call.value}() makes a new column, and cannot stand in a formula. Add {flag}, and write "
        "new in its place."
    )


def of_one_column(call: Node) -> Node:
    """Check a call of mean() or sd(). Both skip missing values, so `na.rm` is let pass."""
    parts, _ = _without_na_rm(call)
    if call.value.endswith("mean") and len(parts) > 1:
        listed = ", ".join(part.spot.text for part in parts)
        (flag,) = as_flags({"define": {"new": f"rowMeans({listed})"}})
        raise call.spot.error(
            f"mean() is the mean of one column. For each row's mean of several, add {flag}."
        )
    return replace(call, children=tuple(parts))


def _without_na_rm(call: Node) -> tuple[list[Node], bool]:
    parts, skips_missing = [], False
    for node in call.children:
        if (node.kind, node.value) == ("keyword", "na.rm"):
            skips_missing = arguments.flag(node.children[0], False)
        else:
            parts.append(node)
    return parts, skips_missing


def _row_summary(call: Node, translate: _Translate) -> s.RowSummary:
    parts, skips_missing = _without_na_rm(call)
    if len(parts) == 1 and parts[0].kind == "call" and parts[0].value in ("c", "cbind"):
        parts = list(parts[0].children)
    if len(parts) < 2 or any(part.kind == "keyword" for part in parts):
        raise call.spot.error(
            f"{call.value}() takes two or more columns, and perhaps na.rm. Write it as "
            f"{call.value}(a, b, c, na.rm = TRUE)."
        )
    first, *others = map(translate, parts)
    return s.RowSummary(cast(Any, call.value), first, tuple(others), skips_missing)


def _cut(call: Node, translate: _Translate) -> s.Cut:
    given = arguments.match(call, ("x", "breaks", "labels?", "include.lowest=?", "right=?"))
    breaks = sorted(map(_cut_point, arguments.items(given["breaks"])))
    if len(breaks) < 2 or len(set(breaks)) < len(breaks):
        raise given["breaks"].spot.error(
            "cut() needs two or more different cut points, the outer ends among them, as in "
            "c(-Inf, 18, 65, Inf)."
        )
    right = arguments.flag(given.get("right"), True)
    include_lowest = arguments.flag(given.get("include.lowest"), False)
    labels = interval_labels(breaks, right=right, include_lowest=include_lowest)
    if node := given.get("labels"):
        labels = tuple(map(arguments.level, arguments.items(node)))
        if labels == ("FALSE",):
            raise node.spot.error(
                "cut() makes groups, not numbers. List labels, or leave them out."
            )
        if not len(labels) == len(set(labels)) == len(breaks) - 1:
            raise node.spot.error(
                f"These cut points make {len(breaks) - 1} intervals. Give each a label of its own."
            )
    return s.Cut(translate(given["x"]), tuple(breaks), labels, right, include_lowest)


def _cut_point(node: Node) -> float:
    if (node.kind, node.value) == ("unary", "-"):
        return -_cut_point(node.children[0])
    return math.inf if (node.kind, node.value) == ("name", "Inf") else arguments.number(node)


def interval_labels(
    breaks: Sequence[float], *, right: bool, include_lowest: bool
) -> tuple[str, ...]:
    """
    >>> interval_labels([0, 18, 65], right=True, include_lowest=True)
    ('[0,18]', '(18,65]')
    """
    labels = []
    for low, high in pairwise(breaks):
        has_low = not right or (include_lowest and low == breaks[0])
        has_high = right or (include_lowest and high == breaks[-1])
        ends = f"{number_text(low)},{number_text(high)}"
        labels.append(("[" if has_low else "(") + ends + ("]" if has_high else ")"))
    return tuple(labels)
