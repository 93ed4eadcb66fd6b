"""From genes to code: everything that is the same for all cases is done once, here.

A gene is a word of four 16-bit fields: the instruction's number and the arguments a, b and c.
"""

from typing import NamedTuple

import numpy as np

from lgp.jit import Array, inline, kernel, pointer
from lgp.machine import operations as op
from lgp.machine.blocks import Draft, Outline, draft_on, pair_blocks
from lgp.machine.liveness import USEFUL, drop_idle, find_live, row_bit

FIELD = 0xFFFF
# A template's columns: a word, what to multiply each argument's target by before adding it to
# that word, where each argument's table starts in `lookup`, and how many words it becomes.
WORD, WEIGHT, TABLE, WORDS = 0, 1, 4, 7
# How much is dropped: nothing; dead code; or whatever else is quick to find. Stored runs depend on
# which programs have the same LIVE code, so further shortcuts belong in LEAN.
WHOLE, LIVE, LEAN = range(3)


class Decoder(NamedTuple):
    templates: Array  # two for each instruction, since the lowest bit of c may be a mode
    lookup: Array  # the register, then the input, then the cell that each argument names
    resets: Array  # the words that prepare the output and the registers for a case
    results: int  # the rows that matter once a program halts, as a set of bits
    erasable: int  # all bits; none, if two registers share one
    zeros: int  # see `drop_idle`; none, if code may not be straight
    scales: int
    steps: int


@inline
def field(gene: int, number: int) -> int:
    return gene >> 16 * number & FIELD


@inline
def lower(decoder: Decoder, genes: Array, draft: Draft) -> tuple[int, int]:
    """Make a word of each gene, and list the control words. Returns the size, and their number."""
    templates, lookup = pointer(decoder.templates), pointer(decoder.lookup)
    fields, size, controls = pointer(genes.view(np.uint16)), 0, 0
    for gene in range(0, 4 * len(genes), 4):
        template = 8 * (2 * np.int64(fields[gene]) + (fields[gene + 3] & 1))
        word = templates[template + WORD]
        for k in range(3):
            table = templates[template + TABLE + k] if k < 2 else 0  # c is only ever a register
            word += templates[template + WEIGHT + k] * lookup[table + fields[gene + 1 + k]]
        draft.words[size], draft.controls[controls] = word, size
        size, controls = size + templates[template + WORDS], controls + (word & 63 >= op.CLOSE)
    return size, controls


@inline
def compact(
    draft: Draft, outline: Outline, pruned: bool, timed: bool, code: Array, length: int
) -> int:
    """Append the live words. If steps can run out, each also pays for those dropped before it."""
    words, links, live, opened = draft.words, draft.links, draft.live, draft.opened
    size, wraps, after = outline.size, outline.wraps, draft.after
    charged, unpaid, reachable, openers = op.COST_BITS * timed, 0, -1, 0
    for place in range(size):
        word, kept = words[place], live[place] & reachable != 0
        operation, unpaid = word & 63, unpaid + (word & charged)
        if operation < op.CLOSE:
            code[length] = word & ~op.COST_BITS | unpaid
            length, unpaid = length + kept, unpaid & kept - 1
            continue
        link = links[place]
        is_exit = operation == op.CLOSE and link >= 0 and live[link] != 0
        # Outside any block, and with no way back there, Close and Break do nothing.
        idle = link < 0 and not wraps and operation != op.RETURN and pruned
        live[place] = kept
        if reachable and not idle:
            # Where nothing that follows can change the result, halt.
            code[length] = (word & ~op.COST_BITS if kept else op.RETURN) | max(unpaid, 1 << op.COST)
            opened[openers], openers = place, openers + (kept & (operation >= op.IF))
            length, unpaid = length + 1, 0
            if pruned and (not kept or (operation == op.BREAK and link >= 0)):
                reachable = 0
        after[place] = length
        if is_exit:
            reachable, unpaid = -1, 0
    if unpaid and reachable and draft.needed[size] & USEFUL:
        code[length], length = op.NOTHING | unpaid, length + 1
    after[size] = length
    for k in range(openers):
        place = after[opened[k]] - 1
        code[place] = code[place] & (1 << op.Y) - 1 | after[links[opened[k]]] << op.Y
    return length


@inline
def decode_into(decoder: Decoder, genes: Array, draft: Draft, pruning: int, code: Array) -> int:
    """Write one program's code and return its length. An opener's y is its block's exit."""
    pruned, too_long = pruning != WHOLE, len(genes) > decoder.steps
    outline = pair_blocks(draft, *lower(decoder, genes, draft), pruned, pruning == LEAN)
    if pruned:
        needed, timed = find_live(draft, outline, too_long, decoder.results, decoder.erasable)
    else:
        needed, timed = -1, True
        for place in range(outline.size):
            draft.live[place] = 1
    if pruning == LEAN and decoder.zeros:
        drop_idle(draft, outline.size, decoder.zeros, decoder.scales)
    length = 0
    for k in range(len(decoder.resets)):
        pointer(code)[length] = reset = pointer(decoder.resets)[k]
        length += needed & row_bit(reset >> op.OUT) != 0
    return compact(draft, outline, pruned, timed | too_long, pointer(code), length)


@kernel
def decode(decoder: Decoder, genes: Array, sheet: Array, pruning: int, code: Array) -> int:
    return decode_into(decoder, genes, draft_on(sheet), pruning, code)
