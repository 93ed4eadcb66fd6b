"""Lexicase selection, and uniform selection.

Program `p` has the scores `scores[slots[p]]`, so programs can share a row.
"""

from typing import Any

import numpy as np
from numba import types

from lgp.buffers import pointer
from lgp.evolution.behaviours import Behaviours, find_elites, group_by_scores, new_behaviours
from lgp.evolution.pool import fill, narrow, new_sets, overlap, take_first
from lgp.jit import Array, inline, kernel
from lgp.machine.groups import SOME_IN, SOME_OUT
from lgp.machine.lanes import WIDTH, Lanes, Rows, count_bits, either, lanewise, lowest_bit
from lgp.machine.loops import fold
from lgp.stream import below


@inline
def keep_best(pool: Array, count: int, slots: Array, scores: Array, case: int) -> int:
    """Keep the pool's best on one case, by their scores. Returns how many they are."""
    words, best, first, left = pointer(pool), -np.inf, 0, 0
    for k in range(-(-count // 64)):
        rest, word = words[k], 0
        while rest:
            score = scores[np.uint64(pointer(slots)[64 * k + lowest_bit(rest)]), np.uint64(case)]
            word = either(score > best, 0, word) | either(score >= best, rest & -rest, 0)
            first, best, rest = either(score > best, k, first), max(best, score), rest & rest - 1
        words[k] = word
    for k in range(-(-count // 64)):
        words[k] = either(k < first, 0, words[k])
        left += count_bits(words[k])
    return left


@lanewise(types.int64)
def wins_over(scores: Rows, first: Lanes, second: Lanes, cases: Lanes) -> Any:
    """On how many cases one row of scores is better than another."""

    def step(k: Lanes, wins: Lanes) -> list[Lanes]:
        return [
            wins + (scores[first, k * WIDTH] > scores[second, k * WIDTH]).as_mask().math("ctpop")
        ]

    return fold(cases / WIDTH, step, cases.like(0))[0]


@inline
def lexicase(
    behaviours: Behaviours, count: int, cases: Array, scores: Array, pool: Array, stream: Array
) -> int:
    """Keep the best on one random case after another, until one behaviour is left.

    A case that comes again changes nothing, so drawing with replacement is as good as a shuffle.
    """
    # Where scores are 0 or 1, all who are not elite are equal.
    left, undecided = count, SOME_OUT if scores.itemsize > 1 else 0
    fill(pool, count)
    while left > 2:
        case = pointer(cases)[below(stream, len(cases))]
        elite = overlap(pool, behaviours.elites, case, count)
        if elite == SOME_IN | SOME_OUT:
            left = narrow(pool, behaviours.elites, case, count)
        elif elite == undecided:
            left = keep_best(pool, count, behaviours.slots, scores, case)
    first = take_first(pool)
    if left == 1:
        return first
    # Between two, the next case that tells them apart decides; each is as likely to be next.
    second = take_first(pool)
    one, other, width = behaviours.slots[first], behaviours.slots[second], scores.shape[1]
    wins, losses = wins_over(scores, one, other, width), wins_over(scores, other, one, width)
    winner: int = either(below(stream, wins + losses) < wins, first, second)
    return winner


@kernel
def fill_by_lexicase(
    scores: Array, slots: Array, parents: Array, stream: Array, behaviours: Behaviours, pool: Array
) -> None:
    """Programs with the same scores stand or fall together, so lexicase chooses a behaviour.

    The parent is then any program that has it.
    """
    count = group_by_scores(behaviours, scores, slots)
    cases = behaviours.cases[: find_elites(behaviours, scores, count)]
    behaviours.wins[:count] = 0
    for _ in range(len(parents)):
        behaviours.wins[lexicase(behaviours, count, cases, scores, pool, stream)] += 1
    # Like programs side by side make the decoder's and the interpreter's branches predictable.
    parent = 0
    for winner in range(count):
        members = behaviours.members[behaviours.starts[winner] : behaviours.starts[winner + 1]]
        fill_uniformly(parents[parent : parent + behaviours.wins[winner]], stream, members)
        parent += behaviours.wins[winner]


def lexicase_workspace(programs: int, scores: Array) -> tuple[Behaviours, Array]:
    return new_behaviours(programs, scores), new_sets(1, programs)


@kernel
def fill_uniformly(parents: Array, stream: Array, candidates: Array) -> None:
    for parent in range(len(parents)):
        parents[parent] = candidates[below(stream, len(candidates))]
