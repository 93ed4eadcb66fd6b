"""The behaviours still in the running for one parent, as a set of bits."""

from typing import Any

import numpy as np
from numba import types

from lgp.buffers import aligned_zeros, pointer
from lgp.jit import Array, inline
from lgp.machine.digests import SPAN
from lgp.machine.groups import SOME_IN, SOME_OUT
from lgp.machine.lanes import WORD, Lanes, Rows, lanewise, lowest_bit
from lgp.machine.loops import each_below, fold

BITS = 64 * SPAN  # in a vector


def new_sets(count: int, size: int) -> Array:
    """So many sets, each of whole vectors."""
    return aligned_zeros((count, -(-size // BITS) * SPAN), np.int64)


def vectors(count: Lanes) -> Any:
    return (count + (BITS - 1)) / BITS


@lanewise()
def fill(pool: Rows, count: Lanes) -> None:
    for k in each_below(vectors(count)):
        starts = (count.ramp(SPAN) + k * SPAN) * 64
        pool[0, k * SPAN, SPAN] = (starts.like(count) - starts).low_bits()


@lanewise(types.int64)
def overlap(pool: Rows, sets: Rows, row: Lanes, count: Lanes) -> Any:
    """Whether the pool has SOME_IN one of the sets, SOME_OUT of it, or both."""

    def step(k: Lanes, inside: Lanes, outside: Lanes) -> list[Lanes]:
        members, chosen = pool[0, k * SPAN, SPAN], sets[row, k * SPAN, SPAN]
        return [inside | members & chosen, outside | members & ~chosen]

    none = count.ramp(SPAN).like(0)
    inside, outside = fold(vectors(count), step, none, none)
    return inside.any().to(WORD) * SOME_IN | outside.any().to(WORD) * SOME_OUT


@lanewise(types.int64)
def narrow(pool: Rows, sets: Rows, row: Lanes, count: Lanes) -> Any:
    """Keep those in one of the sets, and count them."""

    def step(k: Lanes, left: Lanes) -> list[Lanes]:
        members = pool[0, k * SPAN, SPAN] & sets[row, k * SPAN, SPAN]
        pool[0, k * SPAN, SPAN] = members
        return [left + members.math("ctpop")]

    return fold(vectors(count), step, count.ramp(SPAN).like(0))[0].reduce(Lanes.__add__)


@inline
def take_first(pool: Array) -> int:
    words, k = pointer(pool), 0
    while not words[k]:
        k += 1
    first: int = 64 * k + lowest_bit(words[k])
    words[k] &= words[k] - 1
    return first
