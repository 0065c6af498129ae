"""What is needed to reproduce a report."""

import json
import os
from hashlib import sha256
from typing import Any

from reportgen.model.study import Study
from reportgen.settings import DECLARED, Settings
from reportgen.version import VERSION

_ALWAYS_SHOWN = ("tokenizer", "min_count", "alpha", "seed")
_SHOWN_IF_SET = ("only", "stem", "phrases", "keep_case", "metric")
_FILE_NAMES = ("reference", "stop_words", "metadata", "categories")


def _digest(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:8]


def _portable(settings: Settings) -> dict[str, Any]:
    """Every setting that shapes the result, without paths or download addresses."""
    return {
        key: os.path.basename(value) if key in _FILE_NAMES and isinstance(value, str) else value
        for key, value in vars(settings).items()
        if key != "files"
    }


def published_settings(settings: Settings) -> dict[str, Any]:
    return {
        key: "(withheld)" if value and DECLARED[key].metadata["about"].is_private else value
        for key, value in _portable(settings).items()
    }


def signature(study: Study) -> str:
    values, defaults = _portable(study.settings), _portable(Settings())
    changed = {key: value for key, value in values.items() if value != defaults[key]}
    shown = {key: values[key] for key in _ALWAYS_SHOWN} | {
        key: changed[key] for key in _SHOWN_IF_SET if key in changed
    }
    if rest := {key: value for key, value in changed.items() if key not in (*shown, "title", "quotes")}:
        shown["other-settings"] = _digest(rest)
    shown["input"] = study.audit.input_hash[:12]
    return " | ".join([f"reportgen {VERSION}", *(f"{key.replace('_', '-')}:{shown[key]}" for key in shown)])
