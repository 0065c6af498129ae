"""How well the coders agree: all together, and pair by pair."""

import math

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy import sparse

from reportgen.analyses.base import NotApplicable
from reportgen.analyses.coders.beside import Beside, Panel
from reportgen.model.predictions import Coders
from reportgen.problems import Problem, quoted
from reportgen.settings import SETTINGS_FILE, Settings
from reportgen.stats.agreement import Agreement, Level, Scale, Tally, cohen_kappa, krippendorff_alpha
from reportgen.support.arrays import Array

MOST_PAIRS = 500
MOST_PAIRED_CODERS = 1000
"""In a larger crowd, pairs are looked for among those who coded most."""


class Kappas(Struct, frozen=True):
    plain: Agreement
    weighted: Agreement | None
    """Where the scale is ordered."""

    @property
    def main(self) -> Agreement:
        return self.weighted or self.plain


class WithoutStrays(Struct, frozen=True):
    alpha: Agreement
    changed: list[Beside]
    """The systems whose standing is then another."""


class CoderResult(Struct, frozen=True, kw_only=True):
    scale: Scale
    alpha: Agreement
    alpha_if_ordered: Agreement | None
    """Where the scale is nominal, but the labels are three numbers or more."""
    exact: Agreement
    """Nominal α, whose parts are plain shares."""
    labels_given: Array
    """By each coder."""
    per_item: tuple[int, int]
    """The fewest and the most answers on the items that have two or more."""
    coded_once: int
    ties: int
    pairs: dict[tuple[int, int], Kappas]
    has_all_pairs: bool
    coder_gaps: Array
    """Each coder's mean gap to the others on the same items; NaN for one who shares no item."""
    strays: list[int]
    """Coders who are little closer to the others than chance would put them."""
    without_strays: WithoutStrays | None
    systems: list[Beside]
    """Closest to the coders first."""
    constant: Beside
    """The one answer that comes closest to the coders when it is given to every item."""
    constant_answer: str
    with_commonest: dict[str, Kappas]


def _numbers(values: list[str]) -> Array | None:
    try:
        numbers = np.array(list(map(float, values)))
    except ValueError:
        return None
    return numbers if all(map(math.isfinite, numbers)) else None


def _listed_scale(values: list[str], order: list[str]) -> Scale:
    places = {label.casefold(): place for place, label in enumerate(order)}
    if missing := [value for value in values if value.casefold() not in places]:
        raise Problem(f"{SETTINGS_FILE}: scale lacks {quoted(missing)}, which coders gave. List every label.")
    return Scale(Level.ORDINAL, np.array([places[value.casefold()] for value in values], float))


def scale_of(values: list[str], setting: str | list[str]) -> Scale:
    """The scale that the setting asks for, if the labels allow it."""
    if isinstance(setting, list):
        return _listed_scale(values, setting)
    level, numbers = Level(setting), _numbers(values)
    if level is Level.NOMINAL:
        return Scale(level, np.arange(len(values), dtype=float))
    # Words would stand in alphabetical order, where "high" comes before "low" and "medium".
    if numbers is None:
        raise Problem(
            f'{SETTINGS_FILE}: scale = "{level}" needs labels that are numbers, but coders gave '
            f'{quoted(values)}. List them in order instead, as in scale = ["low", "medium", "high"].'
        )
    if level is Level.RATIO and numbers.min() < 0:
        raise Problem(
            f"{SETTINGS_FILE}: a ratio scale has no values below 0, but coders gave {numbers.min():g}. "
            'Set scale = "interval".'
        )
    if level is Level.ORDINAL:
        numbers = np.argsort(np.argsort(numbers, kind="stable")).astype(float)
    return Scale(level, numbers)


def _kappas(first: Array, second: Array, scale: Scale, units: Array | None, given: Settings) -> Kappas | None:
    """An answer of -1 in `first` is none of the values. On an ordered scale it counts as the farthest."""
    count, options = len(scale.positions), (units, given.alpha, given.seed)
    plain = cohen_kappa(first % (count + 1), second, Scale(Level.NOMINAL, np.arange(count + 1)), *options)
    if plain is None:
        return None
    if scale.level is Level.NOMINAL:
        return Kappas(plain, None)
    return Kappas(
        plain, cohen_kappa(np.where(first < 0, scale.farthest(second), first), second, scale, *options)
    )


def _pairs(coders: Coders, scale: Scale, settings: Settings) -> tuple[dict[tuple[int, int], Kappas], bool]:
    """κ for the pairs that share most items, and whether those are all the pairs that share two or more."""
    answers = sparse.csr_array((coders.answer.astype(np.int64) + 1, (coders.coder, coders.item)))
    busiest = np.sort(np.argsort(-np.diff(answers.indptr), kind="stable")[:MOST_PAIRED_CODERS])
    coded = answers[busiest].sign()
    shared = np.triu((coded @ coded.T).toarray(), 1).ravel()
    chosen = np.argsort(-shared, kind="stable")[:MOST_PAIRS]
    pairs = {}
    for one, other in busiest[
        np.stack(np.divmod(np.sort(chosen[shared[chosen] > 1]), len(busiest)), 1)
    ].tolist():
        own, others = (slice(*answers.indptr[each : each + 2]) for each in (one, other))
        items, first, second = np.intersect1d(answers.indices[own], answers.indices[others], True, True)
        units = None if coders.units is None else coders.units[items]
        if found := _kappas(
            answers.data[own][first] - 1, answers.data[others][second] - 1, scale, units, settings
        ):
            pairs[one, other] = found
    return pairs, bool((shared > 1).sum() <= MOST_PAIRS and len(busiest) == answers.shape[0])


def _without(
    strays: list[int], coders: Coders, scale: Scale, systems: list[Beside], settings: Settings
) -> WithoutStrays | None:
    """A coder who guesses is easy to outdo, and can alone make a system look better than people."""
    kept = ~np.isin(coders.coder, strays)
    if not strays or np.bincount(coders.item[kept]).max(initial=0) < 2:
        return None
    rest = replace(coders, coder=coders.coder[kept], item=coders.item[kept], answer=coders.answer[kept])
    tally = Tally.of(rest.item, rest.answer)
    if (alpha := krippendorff_alpha(tally, scale, rest.units, settings.alpha, settings.seed)) is None:
        return None
    before = {each.system: each.standing for each in systems}
    after = Panel(rest, tally, scale, settings.alpha).beside_systems()
    return WithoutStrays(alpha, [each for each in after if each.standing is not before[each.system]])


def measure_agreement(coders: Coders, settings: Settings) -> CoderResult:
    scale, tally = scale_of(coders.values, settings.scale), Tally.of(coders.item, coders.answer)
    per_item = np.bincount(coders.item)
    if per_item.max(initial=0) < 2:
        raise NotApplicable("No item was labelled by two coders.")

    def alpha_on(scale: Scale) -> Agreement | None:
        return krippendorff_alpha(tally, scale, coders.units, settings.alpha, settings.seed)

    alpha = alpha_on(scale)
    exact = alpha if scale.level is Level.NOMINAL else alpha_on(scale_of(coders.values, Level.NOMINAL))
    if alpha is None or exact is None:
        raise NotApplicable(
            "The items that have two coders all got the same label, as chance alone would give."
        )
    may_be_ordered = (
        scale.level is Level.NOMINAL and len(coders.values) > 2 and _numbers(coders.values) is not None
    )

    commonest, with_commonest = tally.commonest(coders.item_count), {}
    for name, answers in coders.systems.items():
        items = np.flatnonzero(coders.answered[name] & (commonest >= 0))
        units = None if coders.units is None else coders.units[items]
        if len(items) > 1 and (found := _kappas(answers[items], commonest[items], scale, units, settings)):
            with_commonest[name] = found
    panel, (pairs, has_all_pairs) = (
        Panel(coders, tally, scale, settings.alpha),
        _pairs(coders, scale, settings),
    )
    constant, beside_constant = panel.best_constant()
    strays, systems = panel.stray_coders(), panel.beside_systems()
    return CoderResult(
        scale=scale,
        alpha=alpha,
        alpha_if_ordered=alpha_on(scale_of(coders.values, Level.ORDINAL)) if may_be_ordered else None,
        exact=exact,
        labels_given=np.bincount(coders.coder),
        per_item=(int(per_item[per_item > 1].min()), int(per_item.max())),
        coded_once=int((per_item == 1).sum()),
        ties=coders.ties,
        pairs=pairs,
        has_all_pairs=has_all_pairs,
        coder_gaps=panel.coder_gaps(),
        strays=strays,
        without_strays=_without(strays, coders, scale, systems, settings),
        systems=systems,
        constant=beside_constant,
        constant_answer=coders.values[constant],
        with_commonest=with_commonest,
    )
