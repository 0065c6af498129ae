from typing import Any

import pyarrow as pa
from msgspec.structs import asdict

from reportgen.analyses.base import Analysis
from reportgen.analyses.inventory.files import published_audit
from reportgen.analyses.inventory.page import section
from reportgen.analyses.inventory.result import take_inventory
from reportgen.report.document import Chapter


class InventoryAnalysis(Analysis):
    key, prose = "input", "inventory"

    def start(self) -> None:
        """It needs nothing from the others, so it can fill the time that they spend waiting."""
        self._wait = self.context.workers.alongside(lambda _: self._take())

    def _take(self) -> None:
        self.result = take_inventory(self.study, self.context.corpus)
        self.audit, self._hash = published_audit(self.study), self.study.audit.input_hash

    def compute(self) -> None:
        self._wait()

    def _groups(self) -> list[dict[str, Any]]:
        types: list[Any] = self.result.types or [None] * len(self.result.groups)
        return [
            {"group": part.group, "documents": part.documents, "tokens": part.tokens, "types": count}
            for part, count in zip(self.result.groups, types, strict=True)
        ]

    def tables(self) -> dict[str, pa.Table]:
        return {"groups": pa.Table.from_pylist(self._groups())}

    def record(self) -> dict[str, Any]:
        audit, inventory = self.audit, self.result
        return {
            "groups": self._groups(),
            "input": {
                "layout": audit.layout,
                "lengths": list(map(asdict, inventory.by_split or inventory.groups)),
                "empty_texts": inventory.empty,
                "duplicate_texts": inventory.copies,
                "near_copies": inventory.near_copies,
                "texts_under_several_labels": inventory.conflicts,
                "merged_labels": audit.merged_labels,
                "tables": [{**asdict(each), "left_out": each.rows - each.read} for each in audit.tables],
                "left_out": list(map(asdict, audit.left_out)),
                "unmatched": list(map(asdict, audit.unmatched)),
                "encodings": audit.encodings,
                "filters": list(map(asdict, self.study.design.filters)),
                "filtered_out": self.study.design.filtered_out,
                "remarks": audit.remarks,
                "sha256": self._hash,
                "files": audit.hashes,
            },
        }

    def chapter(self) -> Chapter:
        return Chapter(
            sections=[section(self.study, self.audit, self.result, self.context.quoter, self.say)],
            downloads={"data/groups.csv": self.say.download()},
        )
