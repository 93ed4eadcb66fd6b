"""Bit flips in tags, at rates so high that a child has hundreds.

They take the same draws and flip the same bits as one flip after another would.
"""

from typing import NamedTuple

import numpy as np

from lgp.buffers import aligned_zeros, pointer
from lgp.jit import Array, inline
from lgp.machine.addressing import TAG_BITS
from lgp.machine.lanes import Lanes, Rows, lanewise
from lgp.machine.loops import each_below
from lgp.stream import GAPS, STRIDE, bits_of, gap_of

SITES = 3 * TAG_BITS  # in a gene


class Flips(NamedTuple):
    marks: Array  # a byte for each site of a child
    draws: Array


def new_flips(longest: int) -> Flips:
    return Flips(aligned_zeros((longest * SITES,), np.uint8), aligned_zeros((512,), np.int64))


@inline
def is_dense(table: Array) -> bool:
    """Whether every gap takes one draw."""
    return bool(table[GAPS - 1] == table[GAPS])


@lanewise()
def flip_marked(genes: Rows, marks: Rows, count: Lanes) -> None:
    for k in each_below(count):  # the shift drops the next gene's marks
        genes[0, k, 1] = genes[0, k, 1] ^ (marks[0, k * SITES, 64] != 0).as_mask() << 16
    for start in each_below(count * SITES, 64):
        marks[0, start, 64] = start.ramp(64).like(0)


@inline
def flip_densely(flips: Flips, stream: Array, table: Array, genes: Array, site: int) -> int:
    """Flip this site and those struck after it. Returns the first beyond the genes."""
    marks, draws, sites = pointer(flips.marks), pointer(flips.draws), SITES * len(genes)
    while site < sites:
        count = min((sites - site) // 256 * 32 + 32, len(flips.draws))  # for one site in eight
        state, used = stream[0], 0
        for k in range(count):
            draws[k] = bits_of(state + np.uint64(k + 1) * STRIDE, 62)
        while used < count and site < sites:
            marks[site] = 1
            site, used = site + 1 + gap_of(table, draws[used]), used + 1
        stream[0] += np.uint64(used) * STRIDE
    flip_marked(genes, marks, len(genes))
    return site
