"""The part of a formula after `|`: the factors whose effects are absorbed, as in fixest."""

from collections.abc import Collection, Sequence
from typing import TypeAlias

from .limits import MAX_GROUPINGS
from .parser import Node
from .syntax import AsFactor, Name
from .translation import translate
from .trees import variable_text

Grouping: TypeAlias = tuple[str, ...]
"""One column, or several whose combinations are the groups, as in state^year."""


def split_groupings(right: Node, columns: Collection[str]) -> tuple[Node, tuple[Grouping, ...]]:
    """Part the right side of a formula into its terms and its groupings."""
    if not right.is_chain("|"):
        return right, ()
    if len(right.children) > 2:
        raise right.spot.error(
            "A formula has one '|' at most. Join the fixed effects with '+', as in "
            "y ~ x | firm + year. For a logical 'or', write I(a | b)."
        )
    terms, effects = right.children
    parts = effects.children if set(effects.operators) == {"+"} else [effects]
    if len(parts) > MAX_GROUPINGS:
        raise effects.spot.error(f"At most {MAX_GROUPINGS} factors can be absorbed. Use fewer.")
    groupings = (tuple(dict.fromkeys(_columns_of(part, columns))) for part in parts)
    return terms, tuple(dict.fromkeys(groupings))


def groupings_text(groupings: Sequence[Grouping]) -> str:
    """
    >>> groupings_text([("firm",), ("state", "tax year")])
    ' | firm + state^`tax year`'
    """
    parts = ["^".join(variable_text(Name(name)) for name in each) for each in groupings]
    return " | " + " + ".join(parts) if parts else ""


def _columns_of(node: Node, columns: Collection[str]) -> list[str]:
    if node.is_chain("^", ":"):
        return [name for child in node.children for name in _columns_of(child, columns)]
    expression = translate(node, columns) if node.kind in ("name", "quoted", "call") else None
    if isinstance(expression, AsFactor):
        expression = expression.operand
    if not isinstance(expression, Name):
        raise node.spot.error(
            "Only columns can be absorbed, as in y ~ x | firm + year, or state^year for their "
            "combinations. Make other groups with --define. For a logical 'or', write I(a | b)."
        )
    return [expression.column]
