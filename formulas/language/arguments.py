"""The arguments of a function in a formula: matched to its parameters, and read as constants."""

from collections.abc import Sequence

from .limits import MAX_RANGE
from .parser import Node
from .syntax import Number, String
from .trees import number_text

TRUTH = {"TRUE": True, "True": True, "T": True, "FALSE": False, "False": False, "F": False}


def match(call: Node, signature: Sequence[str]) -> dict[str, Node]:
    """Match keywords, then positions, as R does.

    In `signature`, "name?" is optional and "name=?" can only be given as a keyword.
    """
    names = [parameter.rstrip("=?") for parameter in signature]
    usage = f"{call.value}({', '.join(names)})"
    given: dict[str, Node] = {}
    for node in call.children:
        if node.kind == "keyword":
            if node.value not in names or node.value in given:
                raise node.spot.error(
                    f"{usage} takes each of these arguments once, and no other. Remove "
                    f"{node.spot.excerpt!r}, or write '==' if it is a comparison."
                )
            given[node.value] = node.children[0]
    free = (n for n, p in zip(names, signature, strict=True) if n not in given and "=" not in p)
    for node in call.children:
        if node.kind != "keyword":
            if (name := next(free, None)) is None:
                raise node.spot.error(f"{usage} has no place for this argument. Name or remove it.")
            given[name] = node
    for parameter in signature:
        if "?" not in parameter and parameter not in given:
            raise call.spot.error(f"{usage} lacks its argument {parameter!r}. Add it.")
    return given


def items(node: Node) -> Sequence[Node]:
    """Read `c(a, b)`, `[a, b]`, `(1:3)` or a single value."""
    if node.kind == "group":
        return items(node.children[0])
    if node.kind == "list" or (node.kind, node.value) == ("call", "c"):
        if not node.children:
            raise node.spot.error("This list is empty. Give it at least one value.")
        return node.children
    if node.operators == (":",):
        first, last = (count(end, 0, least=-(10**9), most=10**9) for end in node.children)
        if abs(last - first) >= MAX_RANGE:
            raise node.spot.error(f"A range may hold {MAX_RANGE:,} numbers at most. Shorten it.")
        step = 1 if first <= last else -1
        return [Node("number", str(i), node.spot) for i in range(first, last + step, step)]
    return [node]


def literal(node: Node) -> Number | String:
    if node.kind == "string":
        return String(node.value)
    if node.kind == "name" and node.value in TRUTH:
        return Number(float(TRUTH[node.value]))
    return Number(number(node, "A number, or text in quotes,"))


def level(node: Node) -> str:
    if node.kind == "name" and node.value in TRUTH:
        return str(TRUTH[node.value]).upper()
    value = literal(node).value
    return value if isinstance(value, str) else number_text(value)


def number(node: Node, wanted: str = "A number") -> float:
    if (node.kind, node.value) == ("unary", "-"):
        return -number(node.children[0])
    if node.kind != "number":
        raise node.spot.error(f"{wanted} is needed in place of {node.spot.excerpt!r}.")
    return float(node.value)


def count(node: Node | None, default: int, *, least: int = 1, most: int) -> int:
    if node is None:
        return default
    wanted = f"A whole number from {least:,} to {most:,}"
    value = number(node, wanted)
    if not (value.is_integer() and least <= value <= most):
        raise node.spot.error(f"{wanted} is needed in place of {node.spot.excerpt!r}.")
    return int(value)


def flag(node: Node | None, default: bool) -> bool:
    if node is None:
        return default
    if node.kind != "name" or node.value not in TRUTH:
        raise node.spot.error(f"TRUE or FALSE is needed in place of {node.spot.excerpt!r}.")
    return TRUTH[node.value]
