"""What the command does to its own process, and how it reports the system's faults."""

import errno
import subprocess
import sys

import pyarrow as pa
import pytest
from pyarrow import parquet

from reportgen.outcome import Outcome, contained
from tests.conftest import sample_rows, tsv, write

BUILD = """
import sys
from reportgen.cli import main
try:
    main(["build", "in", "--jobs", "1"])
finally:
    assert "sklearn" in sys.modules and "pandas" not in sys.modules
    import pandas
"""
READ = """
from reportgen.support.process import tuned
with tuned():
    from importlib.util import find_spec
    assert find_spec("pandas") is None
    from reportgen.reading.tables.parquet import read_parquet
    print(read_parquet("a.parquet", open("a.parquet", "rb").read()).rows)
"""


def test_the_command_loads_no_pandas_and_leaves_it_importable(tmp_path):
    write(tmp_path / "in", {"a.tsv": tsv(sample_rows(200))})
    subprocess.run([sys.executable, "-c", BUILD], cwd=tmp_path, check=True)


def test_nested_nanoseconds_are_read_without_pandas(tmp_path):
    moment, kind = 1_600_000_000_123_456_789, pa.timestamp("ns")
    table = {
        "turns": pa.array(
            [[{"body": "hi", "at": moment}]], pa.list_(pa.struct({"body": pa.string(), "at": kind}))
        ),
        "waits": pa.array([[1_000_000_001]], pa.list_(pa.duration("ns"))),
    }
    parquet.write_table(pa.table(table), tmp_path / "a.parquet")
    done = subprocess.run(
        [sys.executable, "-c", READ], cwd=tmp_path, check=True, capture_output=True, text=True
    )
    assert all(each in done.stdout for each in ("hi", "2020, 9, 13", "0:00:01"))


@pytest.mark.parametrize(("code", "blames_space"), [(errno.ENOSPC, True), (errno.EACCES, False)])
def test_only_a_full_disk_is_called_one(code, blames_space):
    with contained(outcome := Outcome("study")):
        raise OSError(code, "The cause")
    assert outcome.error.startswith("The cause.") and ("TMPDIR" in outcome.error) == blames_space
