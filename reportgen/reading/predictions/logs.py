"""The logs of lm-evaluation-harness (--log_samples) and of Inspect (.eval and .json)."""

import io
import json
import math
import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct, field

from reportgen.model.audit import Audit
from reportgen.problems import Problem
from reportgen.reading import limits
from reportgen.reading.files import decode, parsing, read_bytes, stem, suffix
from reportgen.reading.predictions.scores import item_score

_SAMPLES = re.compile(r"samples_(?P<task>.+)_(?P<date>\d{4}-\d\d-\d\dT[\d.-]+)")
_INSPECT = re.compile(r"\d{4}-\d\d-\d\dT[\d+:-]+_(?P<task>.+)_[A-Za-z0-9]+")
_INSPECT_OPENING = re.compile(rb'\W*version"\s*:\s*\d+,\s*"status"\s*:\s*"\w+",\s*"eval"')
_GRADES = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_QUESTIONS = ("question", "query", "text", "sentence", "input", "prompt", "problem", "goal")
OF_LABELS: dict[str, dict[str, Any]] = {
    "mcc": {"metric": "mcc"},
    "f1": {"metric": "macro_f1", "classes": ["1"]},
}
"""For these the harness logs the gold and the predicted class. Each has the settings that give its result."""
_NOT_MEANS = re.compile(r"perplexity|bits_per_byte")


class Item(Struct, frozen=True, kw_only=True):
    text: str
    identity: str
    """The same in any log that is about the same item."""
    variables: dict[str, Any]


class Log(Struct, kw_only=True):
    """One model's results on one task."""

    file: str
    task: str
    system: str
    setup: str = ""
    """Logs of one model are runs of one system only if this is the same."""
    items: dict[str, Item] = field(default_factory=dict)
    scores: dict[str, dict[int, dict[str, float]]] = field(default_factory=dict)
    """By measure, run and item."""
    gold: dict[str, str] = field(default_factory=dict)
    """Each item's class, for the measures in OF_LABELS. Their scores are the classes predicted."""
    printed: dict[str, float] = field(default_factory=dict)
    """The mean that the tool itself gave for each measure."""
    companions: list[str] = field(default_factory=list)

    def add(self, measure: str, run: int, item: str, score: float | None) -> None:
        if score is not None and math.isfinite(score):
            scores = self.scores.setdefault(measure, {}).setdefault(run, {})
            if item in scores:
                raise Problem(f"{self.file}: item {item} is scored twice. Give the log as the tool wrote it.")
            scores[item] = float(score)


def task_in_name(file: str) -> str | None:
    """The task, if the file is named as either tool names its logs.

    >>> task_in_name("org__model/samples_arc_easy_2025-01-31T10-00-00.123.jsonl")
    'arc_easy'
    """
    pattern = {"jsonl": _SAMPLES, "json": _INSPECT, "eval": _INSPECT}.get(suffix(file))
    return match["task"] if pattern and (match := pattern.fullmatch(stem(file))) else None


def is_log(root: str, file: str) -> bool:
    kind = suffix(file)
    if kind not in ("json", "jsonl") or file.lower().endswith(".gz"):
        return kind == "eval" or task_in_name(file) is not None
    try:
        with open(os.path.join(root, file), "rb") as stream:
            opening = stream.readline(2**20) if kind == "jsonl" else stream.read(200)
    except OSError:
        return False  # whichever reader takes it will say why
    is_samples = b'"doc_id"' in opening and b'"filtered_resps"' in opening
    return is_samples if kind == "jsonl" else bool(_INSPECT_OPENING.match(opening))


def _model_name(name: str) -> str:
    """A checkpoint's path would publish where it lies."""
    return (
        name.rstrip("/\\").replace("\\", "/").rpartition("/")[2] if re.search(r"^[./~]|//|\\", name) else name
    )


def _read(root: str, file: str, audit: Audit) -> bytes:
    data, audit.hashes[file] = read_bytes(root, file)
    return data


def _harness_log(root: str, file: str, files: Sequence[str], audit: Audit) -> Log:
    """It is named after the results file beside it, or else after its folder."""
    named, folder = _SAMPLES.fullmatch(stem(file)), file.rpartition("/")[0]
    own_folder = folder.rpartition("/")[2] not in ("", "predictions", "test")
    system = folder.rpartition("/")[2].replace("__", "/") if own_folder else stem(file)
    log = Log(file=file, task=named["task"] if named else "", system=_model_name(system))
    results = f"{folder}/results_{named['date']}.json".lstrip("/") if named else ""
    if results in files:
        with parsing(results, "the results of lm-evaluation-harness"):
            summary = json.loads(decode(results, _read(root, results, audit)))
            config, task = summary.get("config", {}), summary.get("configs", {}).get(log.task, {})
            log.system = _model_name(summary.get("model_name") or log.system)
            shots, template = task.get("num_fewshot"), summary.get("chat_template_sha")
            log.setup = json.dumps([config.get("model_args"), config.get("gen_kwargs"), shots, template])
            printed = summary["results"].get(log.task, {})
            log.printed = {key.removesuffix(",none"): v for key, v in printed.items() if isinstance(v, float)}
        log.companions = [results]
    return log


def _question(doc: Mapping[str, Any]) -> str:
    texts = {key.lower(): value for key, value in doc.items() if isinstance(value, str)}
    return next((texts[key] for key in _QUESTIONS if key in texts), max(texts.values(), key=len, default=""))


def _read_harness(root: str, file: str, files: Sequence[str], audit: Audit) -> Log:
    log = _harness_log(root, file, files, audit)
    for number, line in enumerate(decode(file, _read(root, file, audit)).split("\n"), 1):
        if not line.strip():
            continue
        with parsing(f"{file}, line {number}", "a sample of lm-evaluation-harness"):
            sample = json.loads(line)
            item, doc, keys = str(sample["doc_id"]), sample["doc"], list(sample)
            identity = sample.get("doc_hash") or json.dumps(doc, sort_keys=True)
            log.items.setdefault(item, Item(text=_question(doc), identity=identity, variables=doc))
            # Older releases do not list the metrics, which come last.
            for metric in sample.get("metrics") or keys[keys.index("filtered_resps") + 1 :]:
                if metric in OF_LABELS and isinstance(sample[metric], list):
                    log.gold[item] = str(int(sample[metric][0]))
                    log.add(metric, 1, item, int(sample[metric][1]))
                elif isinstance(sample[metric], int | float) and not _NOT_MEANS.search(metric):
                    measure = f"{metric},{sample.get('filter', 'none')}".removesuffix(",none")
                    log.add(measure, 1, item, sample[metric])
    return log


def _from_archive(file: str, data: bytes) -> dict[str, Any]:
    """An .eval file in the shape of a .json log. Transcripts, which are most of it, are not kept."""
    if sys.version_info >= (3, 14):
        import zipfile
    else:
        from backports.zstd import zipfile

    archive = zipfile.ZipFile(io.BytesIO(data))
    members = dict.fromkeys(archive.namelist())

    def read(name: str) -> Any:
        limits.check_size(file, archive.getinfo(name).file_size, limits.UNPACKED_BYTES, "unpacked size")
        return json.loads(archive.read(name))

    if "header.json" not in members:
        return {"status": "started"}
    samples = (read(name) for name in members if name.startswith("samples/") and name.endswith(".json"))
    reductions = read("reductions.json") if "reductions.json" in members else []
    return {**read("header.json"), "samples": samples, "reductions": reductions}


def _grades(scorer: str, value: Any) -> Iterator[tuple[str, float | None]]:
    """As Inspect's own value_to_float has them."""
    if isinstance(value, dict):
        for key, each in value.items():
            yield from _grades(key, each)
    elif isinstance(value, str):
        yield scorer, _GRADES.get(value, item_score(value))
    elif isinstance(value, int | float):
        yield scorer, value


def _prompt(value: Any) -> str:
    """A string, or the user's part of a list of messages."""
    if isinstance(value, list):
        parts = (
            each.get("content", each.get("text", "")) for each in value if each.get("role", "user") == "user"
        )
        return "\n".join(map(_prompt, parts))
    return str(value)


def _read_inspect(root: str, file: str, audit: Audit) -> Log:
    data = _read(root, file, audit)
    with parsing(file, "a log of Inspect"):
        whole = _from_archive(file, data) if suffix(file) == "eval" else json.loads(decode(file, data))
        if whole["status"] != "success":
            raise Problem(
                f"{file}: this evaluation did not finish. Complete it with inspect eval-retry, or move it "
                f"away."
            )
        about = whole["eval"]
        config = {
            key: value for key, value in about.get("model_generate_config", {}).items() if key != "seed"
        }
        setup = json.dumps(
            [about.get("task_args"), about.get("model_args"), whole.get("plan", {}).get("steps"), config]
        )
        log = Log(file=file, task=about["task"], system=_model_name(about["model"]), setup=setup)
        # Epochs are runs, unless the task combines them otherwise than by their mean.
        reducers = about.get("config", {}).get("epochs_reducer") or ["mean"]
        for sample in whole.get("samples") or ():
            item, text = str(sample["id"]), _prompt(sample["input"])
            log.items.setdefault(item, Item(text=text, identity=text, variables=sample.get("metadata") or {}))
            for scorer, score in (sample.get("scores") or {}).items() if reducers[0] == "mean" else ():
                for measure, value in _grades(scorer, score["value"]):
                    log.add(measure, sample.get("epoch", 1), item, value)
        for each in whole.get("reductions") or () if reducers[0] != "mean" else ():
            for sample in each["samples"] if each.get("reducer") in (None, reducers[0]) else ():
                for measure, value in _grades(each["scorer"], sample["value"]):
                    log.add(measure, 1, str(sample["sample_id"]), value)
        for score in (whole.get("results") or {}).get("scores", ()):
            if mean := score["metrics"].get("accuracy") or score["metrics"].get("mean"):
                log.printed.setdefault(score["name"], mean["value"])
    return log


def read_log(root: str, file: str, files: Sequence[str], audit: Audit) -> Log:
    return (
        _read_harness(root, file, files, audit)
        if suffix(file) == "jsonl"
        else _read_inspect(root, file, audit)
    )
