"""Make rows orthonormal: those of a hypothesis, for joint tests, or a wide design's columns."""

import math
from collections.abc import Callable

import numpy as np

from twicefit.formulas.common import tolerances
from twicefit.formulas.common.arrays import Floats

from .slicing import accurate_product
from .wide import Wide

_PANEL_ROWS = 48
"""So many rows are cleared of all earlier ones at once, which is far quicker."""
_MOST_INFLATION = 1e4
"""Cholesky's method is quicker still, and loses this factor where Gram-Schmidt loses its root."""


def independent_rows(rows: Floats) -> list[int]:
    """Return the positions of the rows that are not combinations of earlier ones."""
    is_used = rows != 0
    if is_used.sum(axis=0).max() <= 1:  # No two share a coefficient, as in the test of a term.
        return np.flatnonzero(is_used.any(axis=1)).tolist()
    balanced = rows / np.maximum(np.abs(rows).max(axis=0), np.finfo(float).tiny)
    balanced /= np.maximum(np.abs(balanced).max(axis=1, keepdims=True), np.finfo(float).tiny)
    return _gram_schmidt(balanced, balanced, floor=tolerances.REDUNDANCY)[1]


def whitened(rows: Wide, metric: Callable[[Floats], Floats], *, floor: float) -> Wide | None:
    """Mix each row with earlier ones until all are orthonormal under the metric.

    The last column is carried along: it holds each row's distance from its null value. Any mixing
    leaves the hypothesis as it was, so a rough one is applied exactly and then refined.
    Return None if a row has no more than `floor` of its length left.
    """
    for _ in range(2):
        directions = rows.high[:, :-1]
        images = metric(directions)
        if len(directions) > _PANEL_ROWS:
            products = directions @ images.T
            mixing, kept = inverse_cholesky(products, floor=max(floor, tolerances.VANISHING_ERROR))
            inflations = np.square(mixing) @ products.diagonal()
            if len(kept) == len(directions) and inflations.max() < _MOST_INFLATION:
                return Wide(mixing @ rows.high)
        mixing, kept = _gram_schmidt(directions, images, floor=floor)
        if len(kept) < len(directions):
            return None
        loss = float((np.abs(mixing) @ np.abs(directions)).max())
        rows = accurate_product(Wide(mixing), rows, cancellation=loss * loss)
        if loss < 100:
            break
    return rows


def inverse_cholesky(products: Floats, *, floor: float) -> tuple[Floats, list[int]]:
    """Return rows M with M P M' = I, and which of P's had over `floor` left. It works by halves."""
    if len(products) <= 1:
        if len(products) and products[0, 0] > floor * floor:
            return np.array([[1 / math.sqrt(products[0, 0])]]), [0]
        return np.empty((0, len(products))), []
    half = len(products) // 2
    early, kept_early = inverse_cholesky(products[:half, :half], floor=floor)
    overlaps = early @ products[:half, half:]
    late, kept_late = inverse_cholesky(products[half:, half:] - overlaps.T @ overlaps, floor=floor)
    mixing = np.zeros((len(early) + len(late), len(products)))
    mixing[: len(early), :half] = early
    mixing[len(early) :, :half] = -(late @ overlaps.T) @ early
    mixing[len(early) :, half:] = late
    return mixing, kept_early + [half + position for position in kept_late]


def _gram_schmidt(rows: Floats, images: Floats, *, floor: float) -> tuple[Floats, list[int]]:
    """Return the mixing that makes rows orthonormal, and which rows had over `floor` left.

    `images` are the rows times the metric.
    """
    count, width = rows.shape
    whole = np.hstack([rows, images, np.eye(count)])
    row, image = slice(width), slice(width, 2 * width)
    kept: list[int] = []

    def clear(of: Floats, done: Floats) -> None:
        for _ in range(2):  # Projecting twice restores the orthogonality that once loses.
            of -= (of[..., row] @ done[:, image].T) @ done

    for start in range(0, count, _PANEL_ROWS):
        # No row so far is mixed with a later one.
        work = whole[:, : 2 * width + start + _PANEL_ROWS]
        panel, before = work[start : start + _PANEL_ROWS], len(kept)
        clear(panel, work[:before])
        for i, current in enumerate(panel, start):
            at_first = current[row] @ current[image]
            clear(current, work[before : len(kept)])
            if before and floor * floor < current[row] @ current[image] < at_first / 100:
                clear(current, work[: len(kept)])
            square = current[row] @ current[image]
            if square > floor * floor:
                work[len(kept)] = current / np.sqrt(square)
                kept.append(i)
    return whole[: len(kept), 2 * width :], kept
