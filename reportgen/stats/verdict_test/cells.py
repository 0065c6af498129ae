"""All that is measured of a (group, column) cell."""

from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from reportgen.stats import SMALLEST_P
from reportgen.stats.verdict_test.effects import rate_ratio
from reportgen.stats.verdict_test.layout import shares
from reportgen.stats.verdict_test.tails import Tails, WordBlock
from reportgen.support.arrays import Array, ratio, segment_sums, true_cells
from reportgen.support.matrices import product, with_values
from reportgen.support.workers import Mapper

_ENDS = {"groups": 1, "share": 1, "effect": 0, "excess": 0}
"""What these add up to over two groups."""
_TWINS = {name: f"other_{name}" for name in ("count", "tokens", "users", "spread")}
_TWINS |= {other: name for name, other in _TWINS.items()}


def uses_more(count: Array, other_count: Array, tokens: Array, other_tokens: Array) -> Array:
    """1, 0 or −1, as the group's plain rate is above, at or below the rest's."""
    return np.sign(count * other_tokens - other_count * tokens)


class Measured(Struct, frozen=True, kw_only=True):
    """Each array has one value for each cell. "Other" is the rest of the sample."""

    groups: Array
    columns: Array
    count: Array
    other_count: Array
    tokens: Array
    other_tokens: Array
    users: Array
    """Rows that use the word: units, or their texts in each stratum."""
    other_users: Array
    spread: Array
    """The effective number of the group's users, (Σx)² / Σx²: near 1 when one of them has nearly all uses."""
    other_spread: Array
    effect: Array
    """log₂ of the weighted rate ratio."""
    error: Array
    """The effect's standard error."""
    log_p: Array
    """Of the one-sided p, in the direction of the effect. It does not underflow."""
    log_least: Array
    priority: Array
    """Its weight in the false discovery rate."""
    kappa: Array
    share: Array
    """π. Over several strata, their mean, weighted by the word's uses."""
    weighted: Array
    """Σy over all rows. The group has share·weighted + excess of it."""
    excess: Array
    """T: the group's weighted uses, beyond those expected."""
    half_use: Array
    """The continuity correction: half the users' mean weight."""
    deviation: Array
    """The standard deviation of T over deals."""

    @property
    def p(self) -> Array:
        """Two-sided."""
        return np.clip(2 * np.exp(self.log_p), SMALLEST_P, 1)

    @property
    def least_p(self) -> Array:
        """The least two-sided p that a word with these users could have had, in this direction."""
        return np.clip(2 * np.exp(self.log_least), SMALLEST_P, 1)

    @property
    def lean(self) -> Array:
        return uses_more(self.count, self.other_count, self.tokens, self.other_tokens)

    def __getitem__(self, cells: Array) -> Self:
        return type(self)(**{name: values[cells] for name, values in asdict(self).items()})

    @classmethod
    def joined(cls, parts: list[Self], mapper: Mapper = map) -> Self:
        names = cls.__struct_fields__
        whole = mapper(lambda name: np.concatenate([getattr(part, name) for part in parts]), names)
        return cls(**dict(zip(names, whole, strict=True)))

    def take(self, cells: Array, is_mirrored: Array, mapper: Mapper = map) -> Self:
        """These cells, with the mirrored ones seen from the other of two groups."""
        mirrored = np.flatnonzero(is_mirrored)

        def column(name: str) -> Array:
            values = getattr(self, name).take(cells)
            if name in _ENDS:
                values[mirrored] = _ENDS[name] - values[mirrored]
            elif name in _TWINS:
                values[mirrored] = getattr(self, _TWINS[name]).take(cells[mirrored])
            return values

        names = self.__struct_fields__
        return type(self)(**dict(zip(names, mapper(column, names), strict=True)))


def measure(
    block: WordBlock, tails: Tails, inside: Array, columns: Array, groups: Array, wanted: Array | bool
) -> Measured:
    """The block's cells: the `wanted`, and those where the group leads by the test or by the plain rates."""
    x = block.counts.data.astype(float)

    def sums(values: Array) -> Array:
        """Words × the sides, and then all rows."""
        by_side = product(with_values(block.counts, values), inside)
        return np.column_stack([by_side, segment_sums(values, block.counts.indptr)])

    counts, tokens = sums(x), np.append(np.einsum("r,rs", block.lengths, inside), block.lengths.sum())
    lean = uses_more(counts[:, :-1], counts[:, -1:] - counts[:, :-1], tokens[:-1], tokens[-1] - tokens[:-1])
    is_kept = (lean > 0) | (tails.excess > 0) | wanted
    is_kept[:, groups == 0] |= lean[:, groups == 0] == 0
    words, sides = true_cells(is_kept)

    def on_each_side(table: Array) -> tuple[Array, Array]:
        return table[words, sides], table[words, -1] - table[words, sides]

    def weighted(of_rows: Array) -> Array:
        return product(block.y, of_rows)[words, sides]

    (count, other_count), (squares, other_squares) = on_each_side(counts), on_each_side(sums(x * x))
    users, other_users = on_each_side(sums(np.ones(len(x))))
    share = shares(block.layout.cells, block.exposure, inside)[block.layout.cells]
    information, total = weighted(share * (1 - share)), segment_sums(block.y.data, block.y.indptr)[words]
    excess, deviation, log_p = (
        tails.excess[words, sides],
        tails.deviation[words, sides],
        tails.log_p(words, sides),
    )
    effect, error = rate_ratio(
        weighted(inside * (1 - share)),
        weighted((1 - inside) * share),
        ratio(information, count + other_count),
        deviation,
    )
    effect[excess == 0] = 0
    return Measured(
        groups=groups[sides],
        columns=columns[words],
        count=count,
        other_count=other_count,
        tokens=tokens[sides],
        other_tokens=tokens[-1] - tokens[sides],
        users=users.astype(np.int32),
        other_users=other_users.astype(np.int32),
        spread=ratio(count**2, squares),
        other_spread=ratio(other_count**2, other_squares),
        effect=effect,
        error=error,
        log_p=log_p,
        log_least=tails.log_least[words, sides],
        priority=block.priorities[words],
        kappa=np.full(len(words), block.kappa),
        share=ratio(weighted(share), total),
        weighted=total,
        excess=excess,
        half_use=tails.half_use[words],
        deviation=deviation,
    )
