"""Finding equal rows of a table: a hash suggests where to look, and a comparison decides."""

from collections.abc import Callable
from typing import Any

from numba import types

from lgp.machine.lanes import WORD, Lanes, Rows, fold, lanewise

SPAN = 8  # words at a time; the last such vector must lie within the table
ODD = 0x2545F4914F6CDD1D


def over_row(count: Lanes, step: Callable[[Lanes, Lanes, Lanes], Lanes]) -> Lanes:
    """Fold `step(total, start, wanted)` over the vectors that hold a row's first words."""
    lanes = count.ramp(SPAN)

    def vector(k: Lanes, total: Lanes) -> list[Lanes]:
        return [step(total, k * SPAN, lanes < count - k * SPAN)]

    return fold((count + (SPAN - 1)) / SPAN, vector, lanes.like(0))[0]


@lanewise(types.int64)
def digest(table: Rows, row: Lanes, count: Lanes) -> Any:
    def add(total: Lanes, start: Lanes, wanted: Lanes) -> Any:
        words = table[row, start, SPAN].bits()
        return (total << 7 | total >> 57) + wanted.choose(words, 0)

    total = over_row(count, add)
    total = ((total ^ total >> 32) * ((count.ramp(SPAN) * 2 + 1) * ODD)).reduce(Lanes.__add__)
    return (total ^ total >> 32) * ODD >> 24


@lanewise(types.int64)
def same(table: Rows, row: Lanes, other: Lanes, count: Lanes) -> Any:
    def compare(total: Lanes, start: Lanes, wanted: Lanes) -> Any:
        apart = table[row, start, SPAN].bits() ^ table[other, start, SPAN].bits()
        return total | wanted.choose(apart, 0)

    return (~over_row(count, compare).any()).to(WORD)
