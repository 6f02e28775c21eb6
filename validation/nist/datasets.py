"""NIST's files, as a CSV text, a formula and certified values."""

import gzip
import re
from dataclasses import dataclass
from decimal import Decimal
from importlib.resources import files

_DATA_STARTS = 60
_FOLDER = files(__package__) / "data"

NAMES = (
    *("Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"),
    *(f"Wampler{number}" for number in range(1, 6)),
    *("SiRstv", "AtmWtAg"),
    *(f"SmLs0{number}" for number in range(1, 10)),
)


@dataclass(frozen=True, kw_only=True)
class Dataset:
    name: str
    csv: str
    formula: str
    certified: dict[str, Decimal]
    """By quantity: "estimate 0", "SE 0", ..., "residual SD", "R²" and, unless infinite, "F"."""


def load(name: str) -> Dataset:
    lines = gzip.decompress((_FOLDER / f"{name}.dat.gz").read_bytes()).decode("ascii").splitlines()
    header = "\n".join(lines[:_DATA_STARTS])
    rows = [line.split() for line in lines[_DATA_STARTS:] if line.strip()]
    parameters = re.findall(r"^ +B(\d+) +(\S+) +(\S+) *$", header, re.MULTILINE)
    columns, formula = _model(len(rows[0]), [int(index) for index, _, _ in parameters])
    certified: dict[str, Decimal] = {}
    for position, (_, estimate, error) in enumerate(parameters):
        certified |= {f"estimate {position}": Decimal(estimate), f"SE {position}": Decimal(error)}
    for quantity, pattern in [
        ("residual SD", r"Standard Deviation +(\d\S+)"),
        ("R²", r"R-Squared +(\S+)"),
        ("F", r"^(?:Regression|Between) .* (\S+) *$"),
    ]:
        (value,) = map(Decimal, re.findall(pattern, header, re.MULTILINE))
        if value.is_finite():
            certified[quantity] = value
    csv = "".join(",".join(row) + "\n" for row in [columns, *rows])
    return Dataset(name=name, csv=csv, formula=formula, certified=certified)


def _model(width: int, parameters: list[int]) -> tuple[list[str], str]:
    if not parameters:
        return ["g", "y"], "y ~ factor(g)"
    if width > 2:
        predictors = [f"x{number}" for number in range(1, width)]
        return ["y", *predictors], "y ~ " + " + ".join(predictors)
    terms = ["x" if power == 1 else f"I(x^{power})" for power in parameters if power]
    return ["y", "x"], "y ~ " + " + ".join(terms if 0 in parameters else ["0", *terms])
