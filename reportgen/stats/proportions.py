"""Intervals, tests and power for one proportion, and for two measured on the same items.

`wins` and `losses` are the discordant items: those that only the first, or second, system gets right.
"""

import math
from collections.abc import Callable

import numpy as np
from msgspec import Struct
from scipy import special

from reportgen.stats import SMALLEST_P
from reportgen.support.arrays import Array

POWER = 0.8
Z_POWER = float(special.ndtri(POWER))
Interval = tuple[float, float]
Numbers = Array | float


def critical_z(alpha: float) -> float:
    return float(-special.ndtri(alpha / 2))


def wilson(correct: float, items: float, z: float) -> Interval:
    """The score interval on a proportion (Wilson 1927)."""
    centre = (correct + z * z / 2) / (items + z * z)
    half = z * math.sqrt(correct * max(items - correct, 0) / items + z * z / 4) / (items + z * z)
    return (max(0.0, centre - half) if correct else 0.0, min(1.0, centre + half) if correct < items else 1.0)


def accuracy_interval(correct: float, items: float, alpha: float, z: float | None = None) -> Interval:
    """Wilson's interval. With up to 3 errors in 50 or more items its upper end is too low (91% coverage at
    50 items and accuracy 0.99), so there it takes the Poisson bound of Brown, Cai and DasGupta (2001)."""
    low, high = wilson(correct, items, z or critical_z(alpha))
    errors = items - correct
    if items >= 50 and 0 < errors <= 3:
        high = max(high, 1 - float(special.gammaincinv(errors, alpha)) / items)
    return low, high


def _half_binomial_cdf(k: Numbers, n: Numbers) -> Array:
    return np.where(k <= -1, 0.0, np.where(k >= n, 1.0, special.betainc(n - k, k + 1, 0.5)))


def mcnemar_exact(wins: Numbers, losses: Numbers) -> Array:
    """The two-sided sign test on the discordant items."""
    return np.clip(2 * _half_binomial_cdf(np.minimum(wins, losses), wins + losses), SMALLEST_P, 1)


def mcnemar_mid_p(wins: Numbers, losses: Numbers) -> Array:
    """Two-sided, counting half the chance of the split that was seen (Fagerland et al. 2013).

    >>> round(float(mcnemar_mid_p(6, 16)), 4)
    0.0347
    """
    fewer, both = np.minimum(wins, losses), wins + losses
    p = _half_binomial_cdf(fewer, both) + _half_binomial_cdf(fewer - 1, both)
    return np.where(wins == losses, 1.0, np.clip(p, SMALLEST_P, 1))


def bonett_price(wins: Numbers, losses: Numbers, items: int, z: float) -> tuple[Array, Array]:
    """An interval on the gain (Bonett and Price 2012)."""
    won, lost = (wins + 1) / (items + 2), (losses + 1) / (items + 2)
    half = z * np.sqrt((won + lost - (won - lost) ** 2) / (items + 2))
    gain = (wins - losses) / items
    return np.clip(won - lost - half, -1, gain), np.clip(won - lost + half, gain, 1)


def boundary(inside: Callable[[Array], Array], start: Numbers, end: Numbers) -> Array:
    """Where `inside` stops holding between start and end. Importing scipy.optimize would take longer."""
    for _ in range(50):
        middle = np.add(start, end) / 2
        holds = inside(middle)
        start, end = np.where(holds, middle, start), np.where(holds, end, middle)
    return np.add(start, end) / 2


def tango(wins: Numbers, losses: Numbers, items: Numbers, z: Numbers) -> tuple[Array, Array]:
    """The score interval on the gain (Tango 1998)."""

    def accepted(gain: Array) -> Array:
        linear = (2 * items - wins + losses) * gain - wins - losses
        root = np.sqrt(np.maximum(linear**2 + 8 * items * losses * gain * (1 - gain), 0))
        lost = (root - linear) / (4 * items)
        return (wins - losses - items * gain) ** 2 <= z * z * items * (2 * lost + gain * (1 - gain))

    seen = (wins - losses) / items
    return boundary(accepted, seen, -1), boundary(accepted, seen, 1)


def power(items: Numbers, discordant: Numbers, gain: Numbers, z: Numbers) -> Array:
    """The chance that McNemar's test finds a gain, given the share of discordant items (Connor 1987)."""
    spread = np.sqrt(np.maximum(discordant - gain**2, 1e-12))
    return special.ndtr((gain * np.sqrt(items) - z * np.sqrt(discordant)) / spread)


def items_needed(discordant: Numbers, gain: Numbers, z: Numbers) -> Array:
    """`power`, solved for the number of items."""
    return ((z * np.sqrt(discordant) + Z_POWER * np.sqrt(np.maximum(discordant - gain**2, 0))) / gain) ** 2


def detectable_gain(items: Numbers, discordant: Numbers, z: Numbers) -> Array:
    """`power`, solved for the gain; infinite if none would do. A gain is itself made of discordant items."""
    fewest_wins = -1 - special.log_ndtr(-z) / math.log(2)  # needed even with no loss at all

    def detected(gain: Numbers) -> Array:
        return (gain * items > fewest_wins + 1) & (
            power(items, np.maximum(discordant, gain), gain, z) >= POWER
        )

    return np.where(detected(1), boundary(detected, 1, 0), np.inf)


class ZTest(Struct, frozen=True):
    """The classroom test, which takes the baseline's accuracy as a known constant."""

    error: float
    z: float
    p: float
    wald: Interval
    accepted: Interval
    """The accuracies between the two critical regions."""


def z_test(accuracy: float, baseline: float, items: int, alpha: float) -> ZTest | None:
    """None at an accuracy of 0 or 1, where its standard error is 0."""
    error = math.sqrt(accuracy * (1 - accuracy) / items)
    if not error:
        return None
    z, half = (accuracy - baseline) / error, critical_z(alpha) * error
    p = max(SMALLEST_P, float(2 * special.ndtr(-abs(z))))
    return ZTest(error, z, p, (accuracy - half, accuracy + half), (baseline - half, baseline + half))
