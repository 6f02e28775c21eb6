"""Write mpmath_ranges.json: log tails of the studentized range, from the defining integral."""

import json
from itertools import pairwise
from pathlib import Path

import mpmath as mp

CASES = [(3.5, 3, 10), (2, 20, 1), (300, 5, 2), (6, 20, 40), (25, 8, 30), (70, 4, 5000)]


def integral(function, edges):
    nodes = mp.calculus.quadrature.GaussLegendre(mp.mp).get_nodes(0, 1, 4, mp.mp.prec)
    return mp.fsum(
        (high - low) * weight * function(low + (high - low) * node)
        for low, high in pairwise(edges)
        for node, weight in nodes
    )


def range_tail(w, means):
    def by_largest(z):
        below = mp.ncdf(z)
        within = (means - 1) * mp.log1p(-mp.ncdf(z - w) / below)
        return means * mp.npdf(z) * below ** (means - 1) * -mp.expm1(within)

    return integral(by_largest, mp.linspace(w / 2 - 9, w / 2 + 9, 7))


def log_tail(q, means, df):
    half = mp.mpf(df) / 2
    scale = 2 * half**half / mp.gamma(half)
    mode = 1 / mp.sqrt(1 + mp.mpf(q) ** 2 / (2 * df))
    edges = mp.linspace(mode * max(0, 1 - 9 / mp.sqrt(df)), mode * (1 + 9 / mp.sqrt(df)), 9)

    def by_sd(s):
        return scale * s ** (df - 1) * mp.exp(-half * s * s) * range_tail(q * s, means)

    return float(mp.log(integral(by_sd, edges)))


if __name__ == "__main__":
    mp.mp.dps = 22
    rows = [[*case, log_tail(*case)] for case in CASES]
    Path(__file__).with_suffix(".json").write_text(json.dumps(rows) + "\n")
