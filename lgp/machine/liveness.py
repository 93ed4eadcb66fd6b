"""Which words of a program can affect its result.

The search runs backward and carries the set of rows whose values may still matter, one bit each.
A word is live if it writes such a row; a control word writes CONTROL, which always matters.
Loops and wrapped exits lead backward, so the search repeats until their heads need no more.
"""

from typing import NamedTuple

from lgp.jit import inline
from lgp.machine import operations as op
from lgp.machine.blocks import ASTRAY, BACK, HALT, NOWHERE, Draft
from lgp.machine.lanes import WIDTH, either


class Extent(NamedTuple):
    """The part of a program that can matter."""

    size: int
    timed_from: int  # steps cannot run out before this place
    heads: int  # the length of `Draft.heads`
    repeats: bool  # whether running off the end may lead back
    wraps: bool


@inline
def row_bit(row: int) -> int:
    """Rows 64 apart share a bit, which can only keep a dead word, never drop a live one."""
    return 1 << (row & 63)


@inline
def written(word: int) -> int:
    changes_x = (word & 63 == op.SWAP) | (word & 63 == op.COUNTDOWN)
    return row_bit(word >> op.OUT) | row_bit(word >> op.X) * changes_x


@inline
def find_extent(
    draft: Draft, reached: int, listed: int, wraps: bool, results: int, steps: int
) -> Extent:
    """Nothing matters after the last word to write a result, but the rest of a loop round it.

    This also fills `heads`, and the `jumps` of openers and Breaks.
    """
    size, first, heads, repeats = reached, reached, 0, wraps
    while size and not wraps and not written(draft.words[size - 1]) & results:
        size -= 1
    for k in range(listed):
        place = draft.controls[k]
        if place >= size:
            break
        operation = draft.words[place] & 63
        opener = either(operation == op.BREAK, draft.exits[place], place)
        end, loops = min(draft.exits[opener], reached), operation >= op.WHILE
        size, repeats = max(size, end * loops), repeats | loops & (end == reached)
        draft.jumps[place], draft.heads[heads] = either(end > size, HALT, end), place
        heads, first = heads + loops, either(loops, min(first, place), first)
        if end <= opener:
            draft.jumps[place], draft.heads[heads] = BACK, end
            heads, first = heads + 1, min(first, end)
    return Extent(size, 0 if size > steps else min(first, size), heads, repeats, wraps)


@inline
def sweep(draft: Draft, first: int, last: int) -> None:
    """Every word follows the same rule, so there is no branch to mispredict."""
    rows = draft.needed[last]
    for place in range(last - 1, first - 1, -1):
        added = draft.reads[place] | draft.needed[draft.jumps[place]]
        rows = either(rows & draft.writes[place], rows & draft.spares[place] | added, rows)
        draft.needed[place] = rows


@inline
def find_live(draft: Draft, extent: Extent, results: int, erasable: int) -> None:
    """Fill `writes`, and `needed` with the rows that matter before each place."""
    size, needed = extent.size, draft.needed
    for place in range(size + WIDTH - 1 & -WIDTH):  # whole vectors
        word = draft.words[place]
        draft.writes[place] = out = written(word)
        swapped = out * (word & 63 == op.SWAP)
        draft.reads[place] = row_bit(word >> op.X) | row_bit(word >> op.Y) | swapped
        # Where steps can run out, the results count as they stand at any moment.
        erased = out & erasable & ~(results * (place >= extent.timed_from))
        leaves = (word & 63 == op.RETURN) | (word & 63 == op.BREAK) & (draft.jumps[place] != ASTRAY)
        draft.spares[place] = (~erased | -(word & 63 >= op.PARTIAL)) & leaves - 1
    back = halt = results | 1 << op.CONTROL
    needed[NOWHERE], needed[HALT] = 0, halt
    while True:
        needed[BACK], needed[ASTRAY] = back, back * extent.wraps
        needed[size] = back if extent.repeats else halt
        sweep(draft, extent.timed_from, size)
        for k in range(extent.heads):
            back |= needed[draft.heads[k]]
        if back == needed[BACK]:
            break
    sweep(draft, 0, extent.timed_from)


@inline
def drop_idle(draft: Draft, size: int, zeros: int, scales: int) -> None:
    """In straight code, a register stays 0 while it is scaled, or gains or loses another 0.

    `zeros` are the rows that start as 0, and `scales` the positive constants; all are below 63.
    """
    for place in range(size + WIDTH - 1 & -WIDTH):  # the rows that must be 0, in whole vectors
        operation, _, out, x, y = op.unpack(draft.words[place])
        x_bit, y_bit = 1 << min(x, 63), 1 << min(y, 63)
        adds = (operation == op.ADD) | (operation == op.SUBTRACT)
        may_idle = (out == x) & (adds | (operation == op.MULTIPLY) & (y_bit & scales != 0))
        draft.reads[place] = x_bit | y_bit * adds | may_idle - 1
        draft.writes[place] &= draft.needed[place + 1]
    for place in range(size):
        busy, changed = draft.reads[place] & ~zeros, draft.writes[place]
        draft.writes[place], zeros = changed * (busy != 0), either(busy, zeros & ~changed, zeros)
