"""What the command does to its own process, and how it reports the system's faults."""

import errno
import subprocess
import sys

import pytest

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


def test_the_command_loads_no_pandas_and_leaves_it_importable(tmp_path):
    write(tmp_path / "in", {"a.tsv": tsv(sample_rows(200))})
    subprocess.run([sys.executable, "-c", BUILD], cwd=tmp_path, check=True)


@pytest.mark.parametrize(("code", "blames_space"), [(errno.ENOSPC, True), (errno.EACCES, False)])
def test_only_a_full_disk_is_called_one(code, blames_space):
    with contained(outcome := Outcome("study")):
        raise OSError(code, "The cause")
    assert outcome.error.startswith("The cause.") and ("TMPDIR" in outcome.error) == blames_space
