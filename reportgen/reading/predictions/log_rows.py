"""A study that is kept in evaluation logs: its items, and each system's score on them."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np
from msgspec.structs import replace

from reportgen.model.audit import Audit, LeftOut
from reportgen.model.documents import TEST
from reportgen.problems import Problem, printable, quoted
from reportgen.reading.predictions import long
from reportgen.reading.predictions.answers import Answers, Run
from reportgen.reading.predictions.gold import natural
from reportgen.reading.predictions.logs import OF_LABELS, Item, Log, read_log, task_in_name
from reportgen.reading.rows import Rows
from reportgen.reading.tables.grids import cell_text
from reportgen.settings import Settings, toml_value

_SECRET = re.compile(r"answer|target|gold|label|solution")


def _is_wanted(task: str, settings: Settings) -> bool:
    wanted = [settings.task] if isinstance(settings.task, str) else settings.task or ["*"]
    # Inspect drops the package and respells the task in a file's name.
    forms = {task, task.rpartition("/")[2], task.replace("-", "_")}
    return any(
        fnmatchcase(form, each) or form == each.rpartition("/")[2] for form in forms for each in wanted
    )


def _chosen(logs: list[Log], settings: Settings) -> list[Log]:
    tasks = sorted({log.task for log in logs})
    chosen = [log for log in logs if _is_wanted(log.task, settings)]
    if not chosen or (settings.task is None and len(tasks) > 1):
        lines = "".join(f"\n  task = {toml_value(task)}" for task in tasks[:20])
        raise Problem(
            f"{logs[0].file}: the logs are of {quoted(tasks)}. Put one of these lines in "
            f'reportgen.toml:{lines}\n  task = "*"   # all their items, as one test set'
        )
    return chosen


def _measure(logs: Sequence[Log], settings: Settings) -> tuple[str, list[str]]:
    """The measure that is compared, and the others that every log has."""
    if bare := [log for log in logs if not log.scores]:
        raise Problem(
            f"{bare[0].file}: no item has a score of which the result is the mean. Run it with the samples "
            "logged and with such a metric, or move it away."
        )
    shared = [measure for measure in logs[0].scores if all(measure in log.scores for log in logs)]
    if not shared:
        raise Problem(f"{logs[0].file}: the logs share no metric. Score them all in the same way.")
    if settings.score is not None and settings.score not in shared:
        lines = "".join(f"\n  score = {toml_value(each)}" for each in shared)
        raise Problem(
            f"reportgen.toml: not every log has the score {toml_value(settings.score)}. Use one of these "
            f"lines:{lines}"
        )
    chosen = str(settings.score or shared[0])
    return chosen, [each for each in shared if each != chosen]


def _items(logs: Sequence[Log]) -> dict[tuple[str, str], tuple[Item, str]]:
    """Every item by its task and id, and the first file that has it."""
    items: dict[tuple[str, str], tuple[Item, str]] = {}
    for log in logs:
        unlike = [
            key
            for key, item in log.items.items()
            if items.setdefault((log.task, key), (item, log.file))[0].identity != item.identity
        ]
        if unlike:
            raise Problem(
                f"{log.file}: {len(unlike):,} of its {len(log.items):,} items differ from those with the "
                f"same ids in {items[log.task, unlike[0]][1]} ({quoted(unlike, 3)}). Evaluate every model "
                f"on the same data."
            )
    return dict(sorted(items.items(), key=lambda pair: (pair[0][0], natural(pair[0][1]))))


def _runs(logs: Sequence[Log], measure: str) -> dict[tuple[str, int], dict[tuple[str, str], float]]:
    """By system and run, the score of each item. A further log of a task is a further run."""
    runs: dict[tuple[str, int], dict[tuple[str, str], float]] = {}
    setups: dict[tuple[str, str], list[str]] = {}
    counts = Counter[tuple[str, str]]()
    for log in logs:
        own = setups.setdefault((log.system, log.task), [])
        own += [] if log.setup in own else [log.setup]
        system = f"{log.system} ({own.index(log.setup) + 1})" if log.setup != own[0] else log.system
        for _, scores in sorted(log.scores[measure].items()):
            counts[system, log.task] += 1
            run = runs.setdefault((system, counts[system, log.task]), {})
            run.update({(log.task, item): score for item, score in scores.items()})
    return runs


def _variables(items: Sequence[Item]) -> dict[str, Sequence[str]]:
    """Fields whose short values recur, by which scores can be sliced."""
    found: dict[str, Sequence[str]] = {}
    for name in items[0].variables:
        values = [item.variables.get(name) for item in items]
        if all(isinstance(value, str | int | float | None) for value in values) and not _SECRET.search(
            name.lower()
        ):
            cells = list(map(cell_text, values))
            if 1 < len(set(cells)) <= len(cells) / 2 and max(map(len, cells)) < 80:
                found[name] = cells
    return found


def _disagreements(logs: Sequence[Log], measure: str) -> list[str]:
    remarks = []
    for log in logs:
        mean = np.mean([score for run in log.scores[measure].values() for score in run.values()])
        if abs(log.printed.get(measure, mean) - mean) > 1e-6:
            remarks.append(
                f"{log.file} reports {log.printed[measure]:.4g}, but the mean of its items' scores, which "
                f"is what is compared here, is {mean:.4g}."
            )
    return remarks


def _rows(
    files: list[str], file_of: Sequence[int], texts: list[str], cells: Mapping[str, Sequence[str]]
) -> Rows:
    count = len(texts)
    return Rows(
        labels=[""] * count,
        has_labels=False,
        splits=np.full(count, TEST, np.int8),
        usable=np.ones(count, bool),
        files=files,
        file_of=np.array(file_of),
        lines=np.arange(1, count + 1),
        texts=texts if any(texts) else None,
        cells=dict(cells),
    )


def log_rows(
    root: str, found: Sequence[str], files: Sequence[str], settings: Settings, audit: Audit
) -> tuple[Rows, Answers, list[str]]:
    """`found` are the logs among the study's `files`."""
    wanted = [file for file in found if not (task := task_in_name(file)) or _is_wanted(task, settings)]
    logs = _chosen([read_log(root, file, files, audit) for file in sorted(wanted or found)], settings)
    measure, others = _measure(logs, settings)
    items, scores = _items(logs), _runs(logs, measure)
    scored = set().union(*scores.values())
    gold = {(log.task, item): label for log in logs for item, label in log.gold.items()}
    has_labels = measure in OF_LABELS and bool(gold)
    runs = []
    for (system, run), own in scores.items():
        if missing := sorted(item for _, item in scored - own.keys()):
            file = next(log.file for log in logs if system.startswith(log.system))
            raise long.uncovered(file, long.who(system, str(run) if run > 1 else ""), missing, len(scored))
        values = np.array([own.get(key, 0) for key in items], float)
        if has_labels:
            whole = Run.of(system, TEST, system, list(map(cell_text, values.tolist())))
        else:
            whole = Run.scored(system, TEST, system, values)
        runs.append(replace(whole, name=str(run)))
    every, tasks = [item for item, _ in items.values()], [task for task, _ in items]
    cells = _variables(every) | ({"task": tasks} if len(set(tasks)) > 1 else {})
    sources = {file: place for place, file in enumerate(dict.fromkeys(file for _, file in items.values()))}
    rows = _rows(
        list(sources), [sources[file] for _, file in items.values()], [each.text for each in every], cells
    )
    if has_labels:
        rows = replace(rows, labels=[gold.get(key, "") for key in items], has_labels=True)
    for row, (key, (_, file)) in enumerate(items.items()):
        if key not in scored:
            rows.usable[row] = False
            audit.left_out.append(LeftOut(file, row + 1, "no log has a score for this item"))
    read = [file for log in logs for file in (log.file, *log.companions)]
    unread = sorted({*found, *(f for f in files if re.search(r"(^|/)results_[\dT.-]+json$", f))} - set(read))
    audit.ignored += unread
    audit.layout = "evaluation logs"
    remark = f"The measure that is compared is {quoted([measure])}."
    if others:
        remark += f" The logs also have {quoted(others)}, which the score setting can choose."
    remarks = list(map(printable, [remark, *(() if has_labels else _disagreements(logs, measure))]))
    return (
        rows,
        Answers(
            runs=runs, named={measure}, remarks=remarks, defaults=OF_LABELS[measure] if has_labels else {}
        ),
        read + unread,
    )
