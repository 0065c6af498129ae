"""One comparison's Design, from its settings and the study's variables."""

from functools import reduce

import numpy as np
from msgspec.structs import replace

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.design import EXCLUDED, Design, Filter
from reportgen.model.study import Study
from reportgen.model.variables import UNKNOWN, Variable
from reportgen.privacy import mask_labels
from reportgen.problems import Problem, printable
from reportgen.reading import limits
from reportgen.reading.rows import WHOLE_STUDY, Rows
from reportgen.reading.variables import subsets
from reportgen.reading.variables.catalogue import Catalogue
from reportgen.reading.variables.strays import likely_gaps, likely_typos, published, without_texts
from reportgen.reading.variables.typed import Source
from reportgen.settings import Settings
from reportgen.support.arrays import Array


def _crossed(first: Variable, second: Variable) -> Variable:
    is_known, width = (first.codes != UNKNOWN) & (second.codes != UNKNOWN), len(second.values)
    pairs, places = np.unique((first.codes.astype(np.int64) * width + second.codes)[is_known], False, True)
    codes = np.full(len(is_known), UNKNOWN)
    codes[is_known] = places
    return Variable(
        name=f"{first.name} and {second.name}",
        codes=codes,
        values=[f"{first.values[pair // width]}, {second.values[pair % width]}" for pair in pairs.tolist()],
        is_private=first.is_private or second.is_private,
    )


class Designer:
    """`study` is as it was read, before any filter. `settings` and `audit` are this comparison's."""

    def __init__(self, study: Study, rows: Rows, catalogue: Catalogue, settings: Settings, audit: Audit):
        whole, own_label = study.design, study.settings.label
        self.whole, self.rows, self.catalogue = whole, rows, catalogue
        self.settings, self.audit = settings, audit
        self.kept = np.ones(len(whole.groups), bool)
        self.recoded = {
            (name := catalogue.name("recode", key)): subsets.recoded(catalogue[name], merges)
            for key, merges in settings.recode.items()
        }
        self.bins = {catalogue.name("bins", key): edges for key, edges in settings.bins.items()}
        self.label = rows.label_name
        if settings.label != own_label:
            self.label = catalogue.name("label", settings.label) if settings.label else None
        self.has_own_labels = self.label == rows.label_name
        """Whether the groups come from the labels that the systems predict."""

    def source(self, name: str) -> Source:
        return self.recoded.get(name) or self.catalogue[name]

    def _in_order(self, name: str) -> Source:
        """For a setting that needs an order. A value such as "undated" is no bar once it is excluded."""
        source = self.source(name)
        if source.variable.positions is not None or self.kept.all():
            return source
        return subsets.blanked(source, ~self.kept)

    def _masked(self, values: list[str]) -> list[str]:
        return mask_labels(values) if self.settings.mask else values

    def _variable(self, name: str, as_written: bool = False) -> Variable:
        """Labels are taken as written, so that "NA" beside 1 and 2 is a group like them."""
        source = self.source(name)
        if name in self.bins:
            return subsets.binned(self._in_order(name), self.bins[name])
        return source.categories if as_written else source.variable

    def _published(self, variable: Variable) -> Variable:
        return variable if variable.name in self.bins else published(variable, self.settings)

    def slices(self) -> list[Variable]:
        wanted = dict.fromkeys(self.catalogue.name("slices", each) for each in self.settings.slices)
        return list(map(self._variable, wanted))

    def _filters(self) -> list[Filter]:
        filters = []
        for setting, conditions in (("exclude", self.settings.exclude), ("where", self.settings.where)):
            for key, wanted in conditions.items():
                name = self.catalogue.name(setting, key)
                source = self.source(name)
                shown = Filter(variable=printable(name), excludes=setting == "exclude")
                if isinstance(wanted, dict):
                    found = subsets.in_range(self._in_order(name), wanted, setting)
                    low, high = (subsets.spelled(wanted.get(end, "")) for end in ("from", "to"))
                    shown = replace(shown, low=low, high=high)
                else:
                    values = wanted if isinstance(wanted, list) else [wanted]
                    found = subsets.having([source, self.catalogue[name]], values, setting)
                    spelled = self._masked([printable(subsets.spelled(each)) for each in values])
                    shown = replace(shown, values=spelled, count=len(values))
                is_group = name == self.label and name not in self.recoded and not shown.excludes
                if source.is_private and not is_group:
                    shown = replace(shown, values=[], low="", high="")
                self.kept &= ~found if shown.excludes else found
                filters.append(shown)
        if not self.kept.any():
            raise Problem("where and exclude together leave no document. Loosen one of their conditions.")
        return sorted(filters, key=lambda each: each.excludes)

    def _require(self, variable: Variable, reason: str) -> None:
        """Leave out the documents whose value is unknown."""
        rows, lacking = self.rows, self.kept & (variable.codes == UNKNOWN)
        for row in np.flatnonzero(rows.usable)[lacking].tolist():
            why = f"{reason}: {rows.gaps[row]}" if row in rows.gaps else reason
            self.audit.left_out.append(
                LeftOut(rows.files[rows.file_of[row]], int(rows.lines[row]) or None, why)
            )
        self.kept &= ~lacking
        if not self.kept.any():
            raise Problem(f"every document was left out. The first: {self.audit.left_out[0]}.")

    def _strata(self) -> Variable | None:
        parts = [self.catalogue.name("within", each) for each in self.settings.strata]
        if self.label in parts:
            raise Problem(
                f'"{self.label}" is both the label and in within, so no stratum would hold two groups. '
                "Change one; within = [] sets none."
            )
        variables = list(map(self._variable, parts))
        for variable in variables:
            self._require(variable, f'no value for "{variable.name}", which within needs')
        return reduce(_crossed, map(self._published, variables)) if variables else None

    def _time(self) -> Variable | None:
        if not self.settings.time:
            return None
        time = subsets.ordered(self._in_order(self.catalogue.name("time", self.settings.time)), "time")
        undated = int((time.codes[self.kept] == UNKNOWN).sum())
        if self.label is None:
            self._require(time, f'no value for "{time.name}", which time needs')
        elif undated:
            self.audit.remarks.append(
                f'Documents with no value for "{time.name}", and so in no trend: {undated:,}.'
            )
        return time

    def _with_units(self, design: Design) -> Design:
        name, given = self.rows.unit_name, self.settings.unit
        if given is not None:
            name = None if given in ("document", "") else self.catalogue.name("unit", given)
        if name is None or name == self.label:
            return replace(design, units=None, unit_kind="document")
        codes = self.source(name).categories.codes
        if unknown := int((codes[self.kept] == UNKNOWN).sum()):
            self.audit.remarks.append(
                f'Documents with no value for the unit, "{printable(name)}": {unknown:,}. They may all be '
                'one person\'s, so together they count as one unit. With unit = "document" each counts alone.'
            )
        kind = (
            self.rows.unit_kind if name == self.rows.unit_name else name if not name.isdecimal() else "unit"
        )
        return replace(
            design,
            units=np.unique(codes, return_inverse=True)[1],
            unit_kind=printable(kind),
            unit_variable=name,
        )

    def _check_groups(self, labels: list[str], sizes: Array) -> None:
        origin, total = self.rows.files[0] if self.rows.lines.any() else self.label, int(sizes.sum())
        if self.rows.lines.any() and total >= 10 and len(labels) > 0.8 * total:
            raise Problem(
                f"{origin}: the label column has {len(labels):,} different values in {total:,} rows, so it "
                'does not name groups. Choose another in reportgen.toml: label = "COLUMN". If it holds '
                "numbers or dates, give it bins, or make it the time."
            )
        if len(labels) > limits.LABELS:
            raise Problem(
                f"{origin}: {len(labels):,} labels is past the limit of {limits.LABELS:,}. Merge some with "
                "recode or bins, or choose another label."
            )

    def _grouped(self, label: Variable | None) -> Design:
        whole = self.whole
        if self.has_own_labels and label is None:
            if self.label in self.recoded.keys() | self.bins.keys():
                raise Problem(f'recode and bins need one label per item, and "{self.label}" has several.')
            return replace(whole, groups=np.where(self.kept, whole.groups, EXCLUDED))
        if label is None or self.label is None:
            return Design(labels=[WHOLE_STUDY], groups=np.where(self.kept, 0, EXCLUDED), has_labels=False)
        present, places, sizes = np.unique(label.codes[self.kept], return_inverse=True, return_counts=True)
        labels = [label.values[each] for each in present.tolist()]
        self._check_groups(labels, sizes)
        groups, labels = (
            np.full(len(self.kept), EXCLUDED),
            labels if self.label in self.bins else self._masked(labels),
        )
        groups[self.kept] = places
        labels = labels if self.settings.quotes else without_texts(labels, sizes)
        self.audit.remarks += likely_typos(labels, sizes) + likely_gaps(labels, sizes, label.name)
        if self.label not in self.bins and self.label not in self.recoded:
            spellings = (self.source(self.label).spellings[each] for each in present.tolist())
            self.audit.merged_labels = {
                name: self._masked(forms) for name, forms in zip(labels, spellings, strict=True) if forms[1:]
            }
        return Design(labels=labels, groups=groups, label_variable=label.name)

    def design(self) -> Design:
        filters, filtered = self._filters(), int((~self.kept).sum())
        # Labels that are sets, or that are no variable at all, stay as they were read.
        is_as_read = self.has_own_labels and (self.whole.label_sets is not None or not self.whole.has_labels)
        label = None if self.label is None or is_as_read else self._variable(self.label, as_written=True)
        if label:
            self._require(label, "no label")
        if self.has_own_labels:
            self.kept &= self.whole.groups != EXCLUDED
        strata, time = self._strata(), self._time()
        design = self._with_units(self._grouped(label))
        return replace(design, strata=strata, time=time, filters=filters, filtered_out=filtered)
