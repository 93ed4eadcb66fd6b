"""A program's control flow: where each block ends, and how much of the program can be reached."""

from typing import NamedTuple

import numpy as np

from lgp.jit import Array, aligned_zeros, inline, pointer
from lgp.machine import operations as op
from lgp.machine.lanes import WIDTH, either

# Where a jump may lead, besides a place: nowhere; to a halt; back to the head of any loop; or,
# from outside every block, to any such head if an exit has wrapped round and left blocks open.
NOWHERE, HALT, BACK, ASTRAY = range(-4, 0)


class Draft(NamedTuple):
    """A program while it is decoded, with an entry for each place and one for its end."""

    words: Array
    exits: Array  # for an opener, the place after its block; for a Break, its opener
    jumps: Array  # where each word may lead, other than to the next
    writes: Array  # these four are sets of rows; see liveness.py
    reads: Array
    spares: Array
    needed: Array
    after: Array  # the length of the code before each place
    # The rest are lists of places.
    controls: Array
    opened: Array  # the open blocks, innermost last
    strays: Array  # each Close outside any block
    heads: Array  # where a jump may lead back to


def new_sheet(capacity: int) -> Array:
    """Room for a draft. Margins hold the jumps above, and let the last vector run over."""
    return aligned_zeros((len(Draft._fields), (2 * capacity // WIDTH + 3) * WIDTH), np.int64)


@inline
def draft_on(sheet: Array) -> Draft:
    def line(k: int) -> Array:
        start: Array = pointer(sheet[k, WIDTH:])
        return start

    return Draft(
        line(0), line(1), line(2), line(3), line(4), line(5),
        line(6), line(7), line(8), line(9), line(10), line(11),
    )  # fmt: skip


@inline
def pair_blocks(draft: Draft, size: int, count: int) -> tuple[int, int, bool]:
    """Fill `exits`, and leave only openers and each Break in a block on the list of `controls`.

    Returns how many words can be reached, the length of that list, and whether an exit wraps.
    """
    words, exits, jumps, opened = draft.words, draft.exits, draft.jumps, draft.opened
    depth = strays = listed = 0
    reached = size  # nothing follows a Return or a Break, unless a block round it closes
    for k in range(count):
        place = draft.controls[listed] = draft.controls[k]
        operation = words[place] & 63
        if operation >= op.IF:
            opened[depth], exits[place] = place, size
            depth, listed = depth + 1, listed + 1
        elif operation == op.RETURN:
            jumps[place], reached = HALT, min(reached, place + 1)
        elif not depth:
            jumps[place], draft.strays[strays] = ASTRAY, place
            strays += operation == op.CLOSE
        elif operation == op.BREAK:
            exits[place], reached, listed = opened[depth - 1], min(reached, place + 1), listed + 1
        else:
            depth -= 1
            opener = opened[depth]
            exits[opener], reached = place + 1, either(opener < reached, size, reached)
            jumps[place] = either(words[opener] & 63 >= op.WHILE, BACK, NOWHERE)
    # The authors' search for a Close wraps round, unless it starts at the last instruction.
    wraps = False
    for k in range(min(depth, strays)):
        opener = opened[depth - 1 - k]
        if opener < min(reached, size - 1):
            exits[opener], wraps = draft.strays[k] + 1, True
    return reached, listed, wraps
