"""From what a batch holds after a run to outputs and scores."""

from typing import Any, NamedTuple

from numba import types

from lgp.jit import Array, inline
from lgp.machine.lanes import FLOAT, WIDTH, WORD, Lanes, Rows, count_bits, lanewise, largest
from lgp.machine.loops import fold
from lgp.machine.operations import OUTPUT, SCRATCH

LONGEST_LIST = 63  # an answer's items are the bits of one word
SQUARINGS = 6  # exp(x) is taken as (1 + x / 64) ** 64


class Judge(NamedTuple):
    answer: int  # the row of answers; for lists, of their lengths, and their items follow
    first_class: int  # the first of the registers that vote
    classes: int  # how many do; 0 where programs submit their output
    is_list: bool
    tolerance: float  # an error up to this passes
    reach: float  # a miss scores 1 - error / reach; nothing, if this is 0
    raw: bool  # store the outputs themselves, for Python to score
    roots: int  # if not 0, a vote scores its answer's probability, after so many square roots


@lanewise()
def vote(rows: Rows, lane: Lanes, first: Lanes, classes: Lanes) -> None:
    """The output is the class with the largest register: the first on a tie, and never for NaN."""

    def consider(k: Lanes, best: Lanes, winner: Lanes) -> list[Lanes]:
        value = rows[first + k, lane]
        return [largest(value, best), (value > best).choose(k.to(FLOAT), winner)]

    shape = rows[first, lane]
    rows[OUTPUT, lane] = fold(classes, consider, shape.like(float("-inf")), shape.like(0))[1]


@lanewise()
def score_softly(rows: Rows, lane: Lanes, answer: Lanes, roots: Lanes, *voters: Lanes) -> None:
    """A root of the answer's share in a softmax of the votes; 0 if its own vote is not finite.

    A root stands for the logarithm and a power for the exponential, because these round alike on
    every processor.
    """
    (first, classes), wanted = voters, rows[answer, lane]
    zero = wanted.like(0)

    def find(k: Lanes, own: Lanes) -> list[Lanes]:
        return [(wanted == k.to(FLOAT)).choose(rows[first + k, lane], own)]

    [own] = fold(classes, find, zero)

    def add(k: Lanes, odds: Lanes) -> list[Lanes]:
        power = largest((rows[first + k, lane] - own) * 2**-SQUARINGS + 1, zero)
        for _ in range(SQUARINGS):
            power = power * power
        return [odds + power]

    [odds] = fold(classes, add, zero)
    [root] = fold(roots, lambda _, value: [value.math("sqrt")], odds)
    rows[SCRATCH, lane] = (own - own == 0).choose(zero.like(1) / root, 0)


@lanewise()
def edit_distance(rows: Rows, lane: Lanes, answer: Lanes, first_item: Lanes) -> None:
    """Levenshtein's distance from each list to its answer, by Myers's bit vectors, into SCRATCH."""
    count, length = rows[OUTPUT, lane].to(WORD), rows[answer, lane].to(WORD)
    none, longest_answer = count.like(0), length.reduce(largest)

    def consume(k: Lanes, plus: Lanes, minus: Lanes) -> list[Lanes]:
        item = rows[first_item + k, lane]

        def compare(j: Lanes, equal: Lanes) -> list[Lanes]:
            return [(item == rows[answer + 1 + j, lane]).choose(equal | j.like(1) << j, equal)]

        [equal] = fold(longest_answer, compare, none)
        diagonal = (((equal & plus) + plus) ^ plus) | equal | minus
        up, down = (minus | ~(diagonal | plus)) << 1 | 1, (diagonal & plus) << 1
        goes_on = count > k
        return [goes_on.choose(down | ~(diagonal | up), plus), goes_on.choose(diagonal & up, minus)]

    # These mark where the last column of the table of distances rises and falls.
    plus, minus = fold(count.reduce(largest), consume, ~none, none)
    rises, falls = ((bits & length.low_bits()).math("ctpop") for bits in (plus, minus))
    rows[SCRATCH, lane] = count + rises - falls


@lanewise(types.int64)
def score_lists(rows: Rows, lane: Lanes, answer: Lanes) -> Any:
    count, distance = rows[OUTPUT, lane], rows[SCRATCH, lane]
    longer = largest(count, rows[answer, lane])
    rows[SCRATCH, lane] = (distance == 0).choose(1, (longer - distance) / longer)
    return (distance == 0).as_mask()


def passing(rows: Rows, lane: Lanes, answer: Lanes, tolerance: Lanes) -> Any:
    return (rows[OUTPUT, lane] - rows[answer, lane]).math("fabs") <= tolerance


@lanewise(types.int64)
def score_exact(rows: Rows, lane: Lanes, answer: Lanes, tolerance: Lanes) -> Any:
    passed = passing(rows, lane, answer, tolerance)
    rows[SCRATCH, lane] = passed.choose(1, 0)
    return passed.as_mask()


@lanewise()
def score_misses(rows: Rows, lane: Lanes, answer: Lanes, reach: Lanes) -> None:
    error = (rows[OUTPUT, lane] - rows[answer, lane]).math("fabs")
    rows[SCRATCH, lane] = largest(error.like(1) - error / reach, rows[SCRATCH, lane])


@lanewise(types.float64)
def store(rows: Rows, row: Lanes, lane: Lanes, members: Lanes, scores: Rows, *place: Lanes) -> Any:
    """Copy a vector's scores, with 0 in lanes that hold no case, and return their sum."""
    scores[place] = values = members.as_lanes().choose(rows[row, lane], 0)
    return values.reduce(Lanes.__add__)


@lanewise(types.int64)
def store_passes(rows: Rows, lane: Lanes, members: Lanes, scores: Rows, *given: Lanes) -> Any:
    """Store 1 for each case that passes, and 0 in every other lane. Returns how many do."""
    slot, first, answer, tolerance = given
    passed = passing(rows, lane, answer, tolerance) & members.as_lanes()
    scores[slot, first + lane] = passed
    return passed.as_mask().math("ctpop")


@inline
def judge_batch(
    judge: Judge, rows: Array, cases: int, first_item: int, scores: Array, slot: int, first: int
) -> tuple[int, float]:
    """Store the scores from `scores[slot, first]` on. Returns the passes and the total score."""
    passes, total, is_binary = 0, 0.0, scores.itemsize == 1
    for lane in range(0, cases, WIDTH):
        members = (1 << min(cases - lane, WIDTH)) - 1
        if judge.classes:
            vote(rows, lane, judge.first_class, judge.classes)
        if is_binary:
            rule = judge.answer, judge.tolerance
            passes += store_passes(rows, lane, members, scores, slot, first, *rule)
            continue
        if judge.is_list:
            edit_distance(rows, lane, judge.answer, first_item)
            passed = score_lists(rows, lane, judge.answer)
        else:
            passed = score_exact(rows, lane, judge.answer, judge.tolerance)
            if judge.reach:
                score_misses(rows, lane, judge.answer, judge.reach)
            if judge.roots:
                score_softly(
                    rows, lane, judge.answer, judge.roots, judge.first_class, judge.classes
                )
        passes += count_bits(passed & members)
        row = OUTPUT if judge.raw else SCRATCH
        total += store(rows, row, lane, members, scores, slot, first + lane)
    return passes, passes if is_binary else total
