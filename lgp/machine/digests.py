"""Finding equal rows of a table: a hash suggests where to look, and a comparison decides."""

from collections.abc import Iterator
from typing import Any

from numba import types

from lgp.machine.lanes import WORD, Lanes, Rows, lanewise
from lgp.machine.loops import Variable, each_below

SPAN = 8  # words at a time; the last such vector may run past a row, so see `aligned_zeros`
ODD = 0x2545F4914F6CDD1D


def vectors_in(table: Rows, count: Lanes, *rows: Lanes) -> Iterator[list[Any]]:
    """A loop over the first words of some rows, with zeros after them in the last vector."""
    lanes = count.ramp(SPAN)
    for start in each_below(count, SPAN):
        wanted = lanes < count - start
        yield [start, *(wanted.choose(table[row, start, SPAN].cast(lanes), 0) for row in rows)]


@lanewise(types.int64)
def digest(table: Rows, row: Lanes, count: Lanes) -> Any:
    lanes = count.ramp(SPAN)
    total = Variable(lanes.like(0))
    for start, words in vectors_in(table, count, row):
        turn = words.like(start / SPAN * 5 & 63)
        total.set(total.get() + (words << turn | words >> (turn.like(0) - turn & 63)))
    mixed = ((total.get() ^ total.get() >> 32) * ((lanes * 2 + 1) * ODD)).reduce(Lanes.__add__)
    return (mixed ^ mixed >> 32) * ODD >> 24


@lanewise(types.int64)
def same(table: Rows, row: Lanes, other: Lanes, count: Lanes) -> Any:
    apart = Variable(count.ramp(SPAN).like(0))
    for _, words, others in vectors_in(table, count, row, other):
        apart.set(apart.get() | words ^ others)
    return (~apart.get().any()).to(WORD)
