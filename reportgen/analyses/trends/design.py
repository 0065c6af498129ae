"""Time as a comparison of two groups."""

from msgspec.structs import replace

from reportgen.analyses.periods import Periods
from reportgen.model.design import Design


def early_and_late(design: Design) -> tuple[Design, Periods] | None:
    """The first third of the units against the last. None without a time, or if it has one value."""
    time, strata = design.time, design.strata
    if not time or not (ends := Periods.ends(time, design.units)):
        return None
    if strata and f" and {time.name} and " in f" and {strata.name} and ":
        strata = None  # within its own values, time cannot vary
    ends_design = replace(
        design,
        labels=ends.names,
        groups=ends.codes,
        label_variable=time.name,
        label_sets=None,
        has_labels=True,
        strata=strata,
    )
    return ends_design, ends
