"""The columns of keywords.csv, which the page, the explorer and the paper kit draw on too."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np

from reportgen.report.document import Column
from reportgen.report.numbers import fixed, p_value, per_million, whole
from reportgen.report.prose import Prose
from reportgen.report.text import term
from reportgen.stats import keyness
from reportgen.support.arrays import Array
from reportgen.support.workers import Mapper


class Family(keyness.Counts, frozen=True):
    """The 2×2 tables of words that are tested together."""

    alpha: float
    tests: int


class Measure(Column, frozen=True, kw_only=True):
    """A column that follows from the counts alone."""

    formula: Callable[[Family], Array]


def _ratio_places(ratios: Array) -> Array:
    """Three digits at most, but a fourth to tell a ratio from 1."""
    is_near_one = (ratios != 1) & (abs(ratios - 1) <= 0.005)
    cuts = [is_near_one, ratios < 1.195, ratios < 9.95, ratios < 1000]
    return np.select(cuts, [3, 2, 1, 0], 2 - np.floor(np.log10(np.maximum(ratios, 1))))


def shown_ratios(effects: Array) -> Array:
    """log₂ effects as ratios, rounded as the tables and the explorer both show them."""
    ratios = 2.0**effects
    scale = 10.0 ** _ratio_places(ratios)
    return np.rint(ratios * scale) / scale


def times(effect: float) -> str:
    """A log₂ effect as a ratio.

    >>> times(1), times(0.004), times(10.3), times(-9)
    ('2.0', '1.003', '1,260', '< 0.01')
    """
    ratio = shown_ratios(np.array(effect))
    return fixed(float(ratio), max(int(_ratio_places(ratio)), 0)) if ratio else "< 0.01"


def _lrc(t: Family) -> Array:
    return keyness.conservative_log_ratio(t, t.alpha, t.tests)


@cache
def columns() -> dict[str, Column]:
    """By key, in the file's order. Those with a gloss are also in the explorer and the page's glossary."""
    say, tenths = Prose("keywords/measures"), partial(fixed, places=1)
    every = [
        Column("term", "Word", term, "l"),
        Column("group", "Used more by", align="l"),
        Measure("count", "Uses", whole, formula=lambda t: t.a.astype(int)),
        Measure("other_count", "Uses elsewhere", whole, formula=lambda t: t.b.astype(int)),
        Measure("chi2", "χ²", tenths, gloss=say.chi2(), formula=keyness.chi_squared),
        Measure("chi2_p", "χ² p", p_value, gloss=say.chi2_p(), formula=keyness.chi_squared_test),
        Column("mann_whitney_p", "Mann-Whitney p", p_value, gloss=say.mann_whitney_p()),
        Column("p", "p", p_value, gloss=say.p()),
        Column("q", "q", p_value, gloss=say.q()),
        Column("verdict", "Verdict", align="l"),
        Measure("g2", "G²", tenths, gloss=say.g2(), formula=keyness.g_squared),
        Measure("log_ratio", "Log ratio", fixed, gloss=say.log_ratio(), formula=keyness.log_ratio),
        Measure("lrc", "LRC", fixed, gloss=say.lrc(), formula=_lrc),
        Measure("log_odds_z", "Log-odds z", fixed, gloss=say.log_odds_z(), formula=keyness.pooled_log_odds_z),
        Column("dp", "DP", fixed, gloss=say.dp()),
        Measure("per_million", "Per million", per_million, formula=lambda t: t.a / t.A * 1e6),
        Measure("other_per_million", "Per million elsewhere", per_million, formula=lambda t: t.b / t.B * 1e6),
        Measure("difference", "Difference, points", lambda d: fixed(100 * d, 3), formula=keyness.difference),
        Column("effect", "Effect", fixed, gloss=say.effect()),
        Column("effect_low", "Effect, low", fixed),
        Column("effect_high", "Effect, high", fixed),
        Column("reason", "Why not", align="w"),
        Column("users", "Users", whole),
        Column("keyword_without_within", "Keyword without strata"),
    ]
    return {each.key: each for each in every}


def measure(t: Family, mapper: Mapper = map) -> dict[str, Array]:
    formulas = {key: each.formula for key, each in columns().items() if isinstance(each, Measure)}
    return dict(zip(formulas, mapper(lambda formula: formula(t), formulas.values()), strict=True))
