"""Step 3: how far out a sum of independent two-valued draws lies."""

from typing import Self

import numpy as np
from msgspec import Struct

from reportgen.support.arrays import Array, offsets_of

MOST_STEPS = 60
TOLERANCE = 0.004
"""Of the saddlepoint, as a share of it."""


class Draws(Struct, frozen=True, kw_only=True):
    """Sums, end to end. A term is `count` draws of (B − chance)·size, with B ~ Bernoulli(chance)."""

    terms: Array
    """How many terms each sum has."""
    size: Array
    chance: Array
    count: Array

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        """The same sums, with the terms of every part."""
        if len(parts) == 1:
            return parts[0]
        sums = np.concatenate([np.repeat(np.arange(len(part.terms)), part.terms) for part in parts])
        order = np.argsort(sums, kind="stable")
        return cls(
            terms=np.sum([part.terms for part in parts], axis=0),
            size=np.concatenate([part.size for part in parts])[order],
            chance=np.concatenate([part.chance for part in parts])[order],
            count=np.concatenate([part.count for part in parts])[order],
        )


def _solve(terms: Array, size: Array, chance: Array, mass: Array, target: Array, t: Array) -> Array:
    """The tilt t at which each sum's mean, Σ mass·B, is its target. Newton's method, in a bracket."""
    solved, odds, starts = t.copy(), 1 / chance - 1, offsets_of(terms)[:-1]
    live: Array = np.arange(len(t))
    low: Array = np.zeros(len(t))
    high: Array = np.full(len(t), np.inf)
    for _ in range(MOST_STEPS):
        tilted = 1 / (1 + odds * np.exp(np.minimum(np.repeat(-t, terms) * size, 600)))
        mean = mass * tilted
        gap = np.add.reduceat(mean, starts) - target
        slope = np.maximum(np.add.reduceat(mean * size * (1 - tilted), starts), 1e-200)
        low, high = np.where(gap < 0, t, low), np.where(gap < 0, high, t)
        step, moving = t - gap / slope, abs(gap) > TOLERANCE * t * slope
        is_safe = ~moving | ((step > low) & (step < np.minimum(high, 4 * t)))
        solved[live] = t = np.where(is_safe, step, np.where(np.isinf(high), 2 * t, (low + high) / 2))
        if not moving.any():
            break
        if moving.mean() < 0.6:
            kept = np.flatnonzero(np.repeat(moving, terms))
            size, odds, mass = size[kept], odds[kept], mass[kept]
            live, t, low, high, target, terms = (each[moving] for each in (live, t, low, high, target, terms))
            starts = offsets_of(terms)[:-1]
    return solved


def deviate(draws: Draws, observed: Array) -> Array:
    """Barndorff-Nielsen's r*: P(sum ≥ observed) is about the normal curve's tail beyond it.

    A negative `observed` asks for the lower tail. Every sum must have a term that can vary.
    Seventy heads or more in 100 tosses have p = 3.93e-5:

    >>> from scipy.special import ndtr
    >>> coins = Draws(terms=np.array([1]), size=np.ones(1), chance=np.full(1, 0.5), count=np.full(1, 100))
    >>> f"{ndtr(-deviate(coins, np.array([19.5])))[0]:.0e}"
    '4e-05'
    """
    terms, chance, count = draws.terms, np.clip(draws.chance, 1e-12, 1 - 1e-12), draws.count
    starts = offsets_of(terms)[:-1]

    def total(values: Array) -> Array:
        return np.add.reduceat(values, starts)

    variance = count * chance * (1 - chance) * draws.size**2
    scale = np.sign(observed) / np.sqrt(total(variance))
    size = draws.size * np.repeat(scale, terms)
    mass = count * size
    centre = total(mass * chance)
    # At the very end of its range a sum has no saddlepoint.
    observed = np.minimum(observed * scale, 0.9999 * (total(np.maximum(mass, 0)) - centre))
    skew = np.maximum(total(variance * size * (1 - 2 * chance)) * scale**2, 1e-6)
    t = _solve(terms, size, chance, mass, observed + centre, np.log1p(skew * observed) / skew)

    tilt = np.repeat(t, terms) * size
    rise, shrunk = tilt > 0, np.exp(-abs(tilt))
    heads, tails = chance * np.where(rise, 1, shrunk), (1 - chance) * np.where(rise, shrunk, 1)
    both = heads + tails
    cumulant = total(count * (np.log(both) + tilt * rise)) - t * centre
    r = np.sqrt(2 * np.maximum(t * observed - cumulant, 1e-12))
    u = t * np.sqrt(total(mass * size * heads * tails / both**2))
    return r + np.log(np.maximum(u, 1e-300) / r) / r


def by_series(z: Array, skew: Array, kurtosis: Array) -> Array:
    """The same deviate from Cornish and Fisher's series, for sums in which no draw looms large.

    >>> by_series(np.array([2.0]), np.zeros(1), np.zeros(1)).tolist()
    [2.0]
    """
    return z - skew * (z**2 - 1) / 6 - kurtosis * (z**3 - 3 * z) / 24 + skew**2 * (4 * z**3 - 7 * z) / 36
