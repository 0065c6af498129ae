"""Guards for sides whose texts differ much in length.

Such sides are not quite exchangeable. Weights give every score the variance that its length calls for,
but not the shape: short texts move T in a few large steps, and long ones in many small steps.
"""

import numpy as np
from scipy import sparse, special

from reportgen.stats.verdict_test.layout import Inside, count_of, shares
from reportgen.stats.verdict_test.sample import Sample
from reportgen.support.arrays import Array, ratio
from reportgen.support.matrices import adder

HEAVIER = 3


def length_ratio(sample: Sample, labels: Array) -> float:
    """How many times as long, or as short, a group's rows are on average as the rest's, at most."""
    sets = sample.label_sets
    size = sample.group_count if sets is None else len(sets)
    rows, tokens = np.bincount(labels, minlength=size), np.bincount(labels, sample.lengths, size)
    if sets is not None:
        rows, tokens = rows @ sets, tokens @ sets
    own, rest = tokens * (len(labels) - rows), (sample.lengths.sum() - tokens) * rows
    return float(ratio(np.maximum(own, rest), np.minimum(own, rest)).max())


def log_scarcity(
    y: sparse.csr_array, excess: Array, exposure: Array, lengths: Array, cells: Array, inside: Inside
) -> Array | None:
    """Words × sides: a floor for log p, where the side that uses a word less has far heavier uses.

    Dealing would take the long texts' many light uses for so many chances that the short texts missed.
    Here the word's weighted total is counted in uses of the short texts' weight, and the floor is the
    binomial chance that so few of those fall to them. Elsewhere it is −∞, and None if nowhere else.
    """
    weights = exposure / lengths
    if weights.max() <= HEAVIER * weights.min():
        return None
    own_exposure, own_tokens = np.stack([exposure, lengths]) @ inside
    own, rest = (
        ratio(own_exposure, own_tokens),
        ratio(exposure.sum() - own_exposure, lengths.sum() - own_tokens),
    )
    lighter, heavier = np.minimum(own, rest), np.maximum(own, rest)
    sides = np.flatnonzero((heavier > HEAVIER * lighter) & (lighter > 0))
    if not len(sides):
        return None
    is_short, use, share = (own > rest)[sides], heavier[sides], own_exposure[sides] / exposure.sum()
    chance = np.where(is_short, share, 1 - share)
    of_cells = shares(cells, exposure, inside[:, sides])
    uses = ratio(y @ adder(cells, count_of(cells)).T @ (of_cells * (1 - of_cells)), share * (1 - share) * use)
    missing = np.where(is_short, -1, 1) * excess[:, sides] / use
    seen = np.clip(uses * chance - missing, 0, uses)
    tail = special.betainc(np.maximum(uses - seen, 1e-9), seen + 1, 1 - chance)
    floor = np.full(excess.shape, -np.inf)
    floor[:, sides] = np.log(tail, out=np.full(tail.shape, -np.inf), where=(missing > 0) & (tail > 0))
    return floor
