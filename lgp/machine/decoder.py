"""From genes to code: everything that is the same for all cases is done once, here.

A gene is a word of four 16-bit fields: the instruction's number and the arguments a, b and c.
"""

from typing import NamedTuple

import numpy as np

from lgp.jit import Array, inline, kernel, pointer
from lgp.machine import operations as op
from lgp.machine.blocks import NOWHERE, Draft, draft_on, pair_blocks
from lgp.machine.lanes import either
from lgp.machine.liveness import Extent, drop_idle, find_extent, find_live

FIELD = 0xFFFF
# A template's columns: a word, what to multiply each argument's target by before adding it to
# that word, and where each argument's table starts in `lookup`.
WORD, WEIGHT, TABLE = 0, 1, 4


class Decoder(NamedTuple):
    templates: Array  # two for each instruction, since the lowest bit of c may be a mode
    lookup: Array  # the register, then the input, then the cell that each argument names
    results: int  # the rows that matter once a program halts, as a set of bits
    erasable: int  # all bits; none, if two registers share one
    zeros: int  # see `drop_idle`; none, if code may not be straight
    scales: int
    steps: int


@inline
def field(gene: int, number: int) -> int:
    return gene >> 16 * number & FIELD


@inline
def lower(decoder: Decoder, genes: Array, draft: Draft) -> int:
    """Make a word of each gene, list the control words, and count those."""
    templates, lookup, count = pointer(decoder.templates), pointer(decoder.lookup), 0
    fields = pointer(genes.view(np.uint16))
    for place in range(len(genes)):
        template = 8 * (2 * np.int64(fields[4 * place]) + (fields[4 * place + 3] & 1))
        word = templates[template + WORD]
        for k in range(3):
            table = templates[template + TABLE + k] if k < 2 else 0  # c is only ever a register
            word += templates[template + WEIGHT + k] * lookup[table + fields[4 * place + 1 + k]]
        draft.words[place], draft.jumps[place], draft.controls[count] = word, NOWHERE, place
        count += word & 63 >= op.CLOSE
    return count


@inline
def compact(draft: Draft, extent: Extent, listed: int, code: Array) -> int:
    """Write the live words. If steps can run out, each also pays for those dropped before it."""
    size, after = extent.size, draft.after
    length, unpaid, step = 0, 0, (extent.timed_from < size) << op.COST
    for place in range(size):
        kept = draft.needed[place + 1] & draft.writes[place] != 0
        code[length], after[place] = draft.words[place] + unpaid, length
        length, unpaid = length + kept, either(kept, 0, unpaid + step)
    code[length] = op.NOTHING | unpaid
    after[size] = length = length + (extent.repeats & (unpaid > 0))
    for k in range(listed):
        place = draft.controls[k]
        if place < size and draft.words[place] & 63 >= op.IF:
            exit_place = after[min(draft.exits[place], size)]
            code[after[place]] = code[after[place]] & (1 << op.Y) - 1 | exit_place << op.Y
    return length


@inline
def decode_into(decoder: Decoder, genes: Array, draft: Draft, pruned: bool, code: Array) -> int:
    """Write one program's code and return its length. An opener's y is its block's exit."""
    size = len(genes)
    reached, listed, wraps = pair_blocks(draft, size, lower(decoder, genes, draft))
    if pruned:
        extent = find_extent(draft, reached, listed, wraps, decoder.results, decoder.steps)
        find_live(draft, extent, decoder.results, decoder.erasable)
        if decoder.zeros:
            drop_idle(draft, extent.size, decoder.zeros, decoder.scales)
    else:
        extent = Extent(size, size, 0, False, wraps)
        for place in range(size):
            draft.needed[place + 1] = draft.writes[place] = -1
    return compact(draft, extent, listed, pointer(code))


@kernel
def decode(decoder: Decoder, genes: Array, sheet: Array, pruned: bool, code: Array) -> int:
    """Unless it is `pruned`, the code has a word for each gene."""
    return decode_into(decoder, genes, draft_on(sheet), pruned, code)
