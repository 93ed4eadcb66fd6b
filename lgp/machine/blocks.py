"""A program's blocks: where each ends, and how much of the program can be reached."""

from typing import NamedTuple

import numpy as np

from lgp.jit import Array, aligned_zeros, inline, pointer
from lgp.machine import operations as op
from lgp.machine.lanes import WIDTH, either
from lgp.machine.operations import pack, unpack


class Draft(NamedTuple):
    """A program while it is decoded. The place after its last word stands for its end."""

    words: Array
    writes: Array  # the bit of the row that each word writes; 0 for a control word
    spares: Array  # the rows whose values outlast it
    reads: Array
    links: Array  # an opener's Close; the opener round any other control word, or -1
    live: Array  # not 0 for a word to keep
    needed: Array  # the rows that matter before an opener, or after a Close
    after: Array  # the length of the code up to and with each control word
    controls: Array  # these three are lists of places
    opened: Array
    strays: Array  # each Close outside any block


class Outline(NamedTuple):
    size: int
    unclosed: int  # the length of `Draft.opened`
    first_head: int  # the first place that may be reached twice; `size`, if there is none
    wraps: bool


def new_sheet(capacity: int) -> Array:
    """Room for a draft, whose last vector may run over."""
    return aligned_zeros((len(Draft._fields), (capacity // WIDTH + 1) * WIDTH), np.int64)


@inline
def draft_on(sheet: Array) -> Draft:
    def line(k: int) -> Array:
        start: Array = pointer(sheet[k])
        return start

    return Draft(
        line(0), line(1), line(2), line(3), line(4), line(5),
        line(6), line(7), line(8), line(9), line(10),
    )  # fmt: skip


@inline
def wrap_exits(
    draft: Draft, size: int, reached: int, depth: int, strays: int, first_head: int
) -> Outline:
    """The authors' search for a block's Close wraps round, so it may find an earlier stray one."""
    unclosed, wraps = 0, False
    for k in range(depth):
        opener, stray = draft.opened[k], depth - 1 - k
        draft.links[opener], unclosed = reached, unclosed + (opener < reached)
        # It does not wrap from the last instruction, which for Countdown is two words.
        last = size - 1 - (draft.words[size - 1] & op.COST_BITS == 0)
        if stray < strays and opener < min(reached, last):
            draft.links[opener], wraps = draft.strays[stray], True
            first_head = min(first_head, draft.strays[0])
    return Outline(reached, unclosed, min(first_head, reached), wraps)


@inline
def pair_blocks(draft: Draft, size: int, controls: int, pruned: bool, lean: bool) -> Outline:
    """Fill `links`, and spell out swaps and counts down. If `lean`, cut what is never reached."""
    words, links, opened = draft.words, draft.links, draft.opened
    depth, strays, first_head = 0, 0, size
    reached = size  # nothing follows a Return or a Break, unless a block round it closes
    for k in range(controls):
        place = draft.controls[k]
        operation, _, out, x, y = unpack(words[place])
        draft.needed[place] = 0
        if operation == op.SWAP:
            words[place] = pack(op.COPY, 1, op.SCRATCH, x, y)
            words[place + 1] = pack(op.COPY, 0, x, out, y)
            words[place + 2] = pack(op.COPY, 0, out, op.SCRATCH, y)
        elif operation >= op.IF:
            counts = operation == op.COUNTDOWN
            words[place] -= counts * (op.COUNTDOWN - op.WHILE)
            words[place + counts] = either(counts, pack(op.SUBTRACT, 0, x, x, y), words[place])
            first_head = min(first_head, either(operation >= op.WHILE, place, size))
            opened[depth], depth = place, depth + 1
        elif depth:
            links[place] = opener = opened[depth - 1]
            if operation == op.CLOSE:
                links[opener], depth = place, depth - 1
                reached = either(opener < reached, size, reached)
            else:
                reached = min(reached, place + 1)
        else:
            links[place], draft.strays[strays] = -1, place
            strays += operation == op.CLOSE
            if operation == op.RETURN and pruned:
                size = reached = place + 1
                break
    return wrap_exits(draft, size, reached if lean else size, depth, strays, first_head)
