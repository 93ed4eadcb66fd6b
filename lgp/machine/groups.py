"""The cases of a batch that have taken the same path so far, as a set of bits.

A table of groups has a row for each, and in that row a word for each vector of lanes.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import types

from lgp.jit import Array, aligned_zeros
from lgp.machine.lanes import WIDTH, WORD, Lanes, Rows, lanewise
from lgp.machine.loops import each_bit

BATCH = WIDTH * WIDTH  # lanes at most, so that a group is one vector of words
ALL = (1 << WIDTH) - 1
PRESENT, EVERYONE, WAITING = range(3)  # the rows of a table; the other waiting groups follow
SOME_ZERO, SOME_OTHER = 1, 2


def new_groups(lanes: int) -> Array:
    groups = aligned_zeros((WAITING + BATCH, WIDTH), np.uint16)
    groups[EVERYONE, : lanes // WIDTH] = ALL
    return groups.ravel()


def vectors_of(groups: Rows, group: Any) -> Iterator[tuple[Lanes, Lanes]]:
    """A loop over the vectors that hold any of a group: the first lane, and which lanes do."""
    for vector in each_bit((groups[group, 0] != 0).as_mask()):
        yield vector * WIDTH, groups[group, vector, 1].reduce(max).as_lanes()


@lanewise()
def enrol(groups: Rows, first: Lanes, last: Lanes) -> None:
    """Make the lanes from `first` up to `last` the present group."""
    starts = first.ramp(WIDTH) * WIDTH
    before, up_to = ((starts.like(end) - starts).low_bits() for end in (first, last))
    groups[PRESENT, 0] = up_to ^ before


@lanewise()
def find_zeros(rows: Rows, x: Lanes, zeros: Rows, groups: Rows, group: Lanes) -> None:
    """Set `zeros[x]` to the lanes where that row holds 0, at least for a group's members."""
    for lane, _ in vectors_of(groups, group):
        zeros[x, lane / WIDTH, 1] = lane.ramp(1).like((rows[x, lane] == 0).as_mask())


@lanewise(types.int64)
def survey(zeros: Rows, x: Lanes, groups: Rows) -> Any:
    """What the present group holds in a row: SOME_ZERO, SOME_OTHER or both."""
    zero, other = (groups[PRESENT, 0] & part for part in (zeros[x, 0], ~zeros[x, 0]))
    return zero.any().to(WORD) * SOME_ZERO | other.any().to(WORD) * SOME_OTHER


@lanewise()
def split(zeros: Rows, x: Lanes, on_zero: Lanes, groups: Rows, level: Lanes) -> None:
    """The cases with 0 in a row go on, or else the others do. The rest wait at this level."""
    present, zero = groups[PRESENT, 0], zeros[x, 0]
    entering = zero.like(on_zero != 0).choose(zero, ~zero)
    groups[PRESENT, 0], groups[level + WAITING, 0] = present & entering, present & ~entering


@lanewise()
def resume(groups: Rows, level: Lanes) -> None:
    groups[PRESENT, 0] = groups[level + WAITING, 0]
