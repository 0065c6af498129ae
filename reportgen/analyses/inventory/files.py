"""The audit as it may be published: with no name that the study must keep to itself."""

from msgspec.structs import replace

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.study import Study


def published_audit(study: Study) -> Audit:
    audit, name = study.audit, study.published_name

    def entry(each: LeftOut) -> LeftOut:
        return LeftOut(name(each.file), each.line, each.reason.replace(each.file, name(each.file)))

    hashes: dict[str, str] = {}
    for file, digest in sorted(audit.hashes.items()):
        shown = name(file)
        hashes[f"{shown} ({len(hashes) + 1})" if shown in hashes else shown] = digest
    return replace(
        audit,
        hashes=hashes,
        tables=[replace(each, file=name(each.file)) for each in audit.tables],
        left_out=list(map(entry, audit.left_out)),
        unmatched=list(map(entry, audit.unmatched)),
        encodings={name(file): encoding for file, encoding in audit.encodings.items()},
        ignored=list(map(name, audit.ignored)),
    )
