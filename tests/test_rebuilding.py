"""Nothing is lost: not a last good page, not an edit, and not to a killed build."""

import json
import os
import subprocess
import sys
import time

import pytest

from reportgen.problems import UsageProblem
from reportgen.publishing import output
from tests.conftest import run, sample_rows, snapshot, tsv, write

pytestmark = pytest.mark.usefixtures("no_figures")
TABLE = tsv(sample_rows())


@pytest.fixture
def rebuild(tmp_path):
    write(tmp_path / "in", {"one/a.tsv": TABLE, "two/a.tsv": TABLE})

    def again(*flags):
        return run(
            "build", tmp_path / "in", "-o", tmp_path / "site", "--jobs", 1, "--only", "keywords", *flags
        )

    assert again().exit_code == 0
    return again


def test_a_failed_study_keeps_its_page_and_says_nothing_of_the_cause(tmp_path, rebuild):
    before = snapshot(tmp_path / "site/two")
    write(tmp_path / "in", {"two/reportgen.toml": 'label = "patient7"', "new/reportgen.toml": "patient7 = 1"})
    for _ in range(2):
        result = rebuild()
        assert (result.exit_code, snapshot(tmp_path / "site/two")) == (1, before)
    index = (tmp_path / "site/index.md").read_text()
    assert "## [two](two/index.md)\n\nOut of date." in index
    assert "## new\n\nCould not be built.\n" in index
    assert "patient7" in result.stderr
    assert not any(b"patient7" in content for content in snapshot(tmp_path / "site").values())
    write(tmp_path / "in", {"two/reportgen.toml": ""})
    rebuild()
    assert "Out of date" not in (tmp_path / "site/index.md").read_text()


def test_a_last_page_with_excerpts_does_not_outlive_no_quotes(tmp_path, rebuild):
    write(tmp_path / "in", {"two/reportgen.toml": 'label = "absent"'})
    assert "cannot stay" in rebuild("--no-quotes").stderr
    assert not (tmp_path / "site/two").exists()


def test_an_edited_paper_file_is_kept_beside_the_new_one(tmp_path, rebuild):
    methods = tmp_path / "site/one/paper/methods.tex"
    methods.write_text("my words")
    assert "kept" not in rebuild().stderr
    for _ in range(2):
        assert "methods.tex.new" in rebuild("--seed", 77).stderr
        assert methods.read_text() == "my words"
    assert "seed:77" in methods.with_suffix(".tex.new").read_text()
    rebuild("--seed", 77, "--overwrite")
    assert "seed:77" in methods.read_text()
    assert not methods.with_suffix(".tex.new").exists()


def test_an_edited_page_stops_a_build_that_would_change_it(tmp_path, rebuild):
    page = tmp_path / "site/one/index.md"
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))
    assert rebuild("--seed", 1).exit_code == 0
    page.write_text("my words")
    before, result = snapshot(tmp_path / "site"), rebuild("--no-quotes")
    assert (result.exit_code, snapshot(tmp_path / "site")) == (2, before)
    assert "--overwrite" in result.stderr


def test_an_edit_to_a_site_without_fingerprints_is_known_by_its_time(tmp_path):
    names = ["a/paper/methods.tex", "a/paper/main.tex"]
    listing = json.dumps({"format": 1, "files": names})
    site = write(tmp_path / "site", {output.MANIFEST: listing, names[0]: "mine", names[1]: "old"})
    os.utime(site / names[0], (time.time() + 60,) * 2)
    for _ in range(2):
        output.write_site(site, dict.fromkeys(names, b"new"), {})
        assert [(site / name).read_text() for name in names] == ["mine", "new"]


def test_a_read_only_folder_of_pages_is_not_replaced(tmp_path, monkeypatch):
    site = tmp_path / "site"
    output.write_site(site, {"a/page": b"first", "b/page": b"first"}, {})
    before = snapshot(tmp_path)
    monkeypatch.setattr(os, "access", lambda path, _: path != site / "a")  # root may write anywhere
    for files in ({"a/page": b"second"}, {"b/page": b"second"}):
        with pytest.raises(UsageProblem, match="read-only"):
            output.write_site(site, files, {})
        assert snapshot(tmp_path) == before and os.listdir(tmp_path) == ["site"]


KILLED = """
import os, sys
from pathlib import Path
from reportgen.publishing.output import write_site

left = int(sys.argv[2])
def dying(real):
    def call(*arguments, **named):
        global left
        left -= 1
        return real(*arguments, **named) if left else os._exit(9)
    return call
os.rename, os.replace = dying(os.rename), dying(os.replace)
write_site(Path(sys.argv[1]), {"a": b"second", "b/c": b"second"}, {})
"""


@pytest.mark.parametrize("from_inside", [False, True])
@pytest.mark.parametrize("step", [1, 2, 3])
def test_the_next_build_puts_right_what_a_killed_one_left(tmp_path, step, from_inside):
    site = tmp_path / "site"
    output.write_site(site, {"a": b"first", "gone": b"first"}, {})
    write(site, {"CNAME": "mine"})
    killed = subprocess.run(
        [sys.executable, "-c", KILLED, site, str(step)], cwd=site if from_inside else tmp_path
    )
    assert killed.returncode == 9
    assert output.write_site(site, {"a": b"third"}, {}) == []
    files = snapshot(tmp_path)
    del files[f"site/{output.MANIFEST}"]
    assert files == {"site/a": b"third", "site/CNAME": b"mine"}
    assert [each.name for each in tmp_path.iterdir()] == ["site"]


def test_the_users_files_come_back_though_the_site_was_made_anew(tmp_path):
    listing = json.dumps({"format": 1, "files": ["a"]})
    write(tmp_path / ".site.k3x_9abc/old", {output.MANIFEST: listing, "a": "old", "docs/mine": "mine"})
    write(tmp_path, {"site/.nojekyll": "", ".site.settings/notes": "not ours"})
    output.write_site(tmp_path / "site", {"b": b"new"}, {})
    kept = {"site/b", "site/docs/mine", "site/.nojekyll", ".site.settings/notes", f"site/{output.MANIFEST}"}
    assert snapshot(tmp_path).keys() == kept
