"""The coders' agreement as the CSV files and results.json have it."""

import math
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from msgspec.structs import asdict

from reportgen.analyses.coders.result import CoderResult, Kappas
from reportgen.stats.agreement import Agreement

Row = dict[str, Any]
COMMONEST = "commonest answer"


def coder_name(coder: int) -> str:
    return f"coder {coder + 1}"


def _row(statistic: str, first: str | None, second: str | None, found: Agreement) -> Row:
    numbers = {key: getattr(found, key) for key in ("items", "value", "low", "high")}
    return {"statistic": statistic, "first": first, "second": second, **numbers}


def _kappa_rows(first: str, second: str, kappas: Kappas) -> Iterator[Row]:
    yield _row("kappa", first, second, kappas.plain)
    if kappas.weighted:
        yield _row("weighted_kappa", first, second, kappas.weighted)


def coder_rows(result: CoderResult) -> list[Row]:
    return [
        {"coder": coder_name(coder), "items": items, "gap": None if math.isnan(gap) else gap}
        for coder, (items, gap) in enumerate(
            zip(result.labels_given.tolist(), result.coder_gaps.tolist(), strict=True)
        )
    ]


def system_rows(result: CoderResult) -> list[Row]:
    return [{**asdict(each), "gain": each.gain, "standing": each.standing.value} for each in result.systems]


def coder_tables(result: CoderResult) -> dict[str, pa.Table]:
    agreement = [_row("alpha", None, None, result.alpha)]
    for (first, second), kappas in result.pairs.items():
        agreement += _kappa_rows(coder_name(first), coder_name(second), kappas)
    for system, kappas in result.with_commonest.items():
        agreement += _kappa_rows(system, COMMONEST, kappas)
    tables = {"agreement": agreement, "coders": coder_rows(result), "beside_coders": system_rows(result)}
    return {name: pa.Table.from_pylist(rows) for name, rows in tables.items() if rows}
