"""Time reportgen and its peers in turn, as whole processes: python -m tests.benchmarks.speed --help"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import click
import psutil

from tests.benchmarks import inputs
from tests.browser import CHROMIUM, chromium
from tests.shared import SHARED, unpacked

PEERS = Path(__file__).parent.resolve() / "peers"
COMMAND = [sys.executable, "-m", "reportgen"]
KEYWORDS, CLASSIFIERS = ["--only", "keywords"], ["--only", "classifiers"]
API_KEYWORDS = """import csv, reportgen
rows = list(csv.reader(open("data.csv")))[1:]
print(reportgen.keywords([row[0] for row in rows], [row[1] for row in rows]))"""
API_COMPARE = """import csv, pathlib, reportgen
gold = [row["label"] for row in csv.DictReader(open("test.csv"))]
files = pathlib.Path("predictions/test").iterdir()
print(reportgen.compare(gold, {file.stem: file.read_text().split() for file in files}))"""


def script(name):
    return [sys.executable, PEERS / name, "."]


def python(source):
    return [sys.executable, "-c", source]


def build(*flags):
    return [*COMMAND, "build", ".", "-o", "../site", *flags]


def released(*flags):
    return {
        "0.1.0": [os.environ.get("RELEASED", "reportgen-0.1.0"), "build", ".", "-o", "../old-site", *flags]
    }


SKLEARN = {"scikit-learn": script("keywords_sklearn.py")}
UNGDC = {"ungdc": [*COMMAND, "build", "../ungdc", "-o", "../site", *KEYWORDS]}
BOOTSTRAP = {"scipy bootstrap": script("bootstrap_scipy.py")}
NOTEBOOKS = [sys.executable, PEERS / "notebooks.py", *sorted(SHARED.glob("notebooks/*.ipynb"))]
# name: (input, our command, peers' commands)
TARGETS = {
    "ungdc": (
        "ungdc",
        build(*KEYWORDS),
        {**SKLEARN, "quanteda": ["Rscript", PEERS / "keywords_quanteda.R", "."]},
    ),
    "ungdc-x10": (
        "ungdc_tenfold",
        build(*KEYWORDS),
        UNGDC,
    ),
    "bbc": ("bbc", build(*KEYWORDS), SKLEARN),
    "phrases": ("ungdc", build(*KEYWORDS, "--phrases", "3"), released(*KEYWORDS, "--phrases", "3")),
    "5-comparisons": ("ungdc_comparisons", build(*KEYWORDS), UNGDC),
    "5-subsets": ("ungdc_subsets", build(*KEYWORDS), UNGDC),
    "lexicon": ("ungdc_lexicon", build(*KEYWORDS), UNGDC),
    "200-systems": ("many_systems", build(), released()),
    "30-studies": ("many_studies", build(), released()),
    "imdb": ("imdb", build(*CLASSIFIERS), {"scikit-learn": script("unigram_sklearn.py")}),
    "20-systems": ("systems", build(), BOOTSTRAP),
    "notebooks": ("notebook_folder", build(), {"notebooks": NOTEBOOKS}),
    "help": ("platforms", [*COMMAND, "--help"], {}),
}
SWEEP = {
    "100k-rows": ("short_rows_tenth", build(), {}),
    "1m-rows": ("short_rows", build(), {}),
    "100k-files": ("small_files", build(*KEYWORDS), SKLEARN),
    "two-huge-files": ("huge_files", build(), {}),
    "near-copies": ("near_copies", build(*KEYWORDS), UNGDC),
    "no-spaces": ("no_spaces", build(*KEYWORDS), {}),
    "1m-terms": ("distinct_terms", build(*KEYWORDS), {}),
    "77-groups": ("many_classes", build(*KEYWORDS), {}),
    "banking77": ("banking77", build(), {}),
    "time": ("ungdc_over_time", build(*KEYWORDS), {}),
    "units": ("ungdc_by_country", build(*KEYWORDS), UNGDC),
    "within": ("ungdc_within_years", build(*KEYWORDS), UNGDC),
    "lemmas": ("ungdc_lemmas", build(*KEYWORDS), UNGDC),
    "20-systems-auc": ("scored_systems", build(), {}),
    "nested-keys": ("nested_keys", build(*KEYWORDS), {}),
    "search": ("ungdc", [*COMMAND, "search", ".", "climate change"], {}),
    "20-systems-mcc": ("systems", build("--metric", "mcc"), BOOTSTRAP),
    "leaderboard": ("llm-tasks", build(*CLASSIFIERS), {}),
    "coders": ("cebab-coders", build(*CLASSIFIERS), {}),
    "stemming": ("ungdc", build(*KEYWORDS, "--stem", "english"), {}),
    "nltk": ("sotu", build(*KEYWORDS, "--tokenizer", "nltk"), {}),
    "pdf": ("pdf_files", build(*KEYWORDS), {}),
    "word": ("word_files", build(*KEYWORDS), {}),
    "excel": ("excel_rows", build(*KEYWORDS), {}),
    "stray-cell": ("stray_cell", build(*KEYWORDS), {}),
    "20-systems-5-seeds": ("seeded_systems", build(), {}),
    "20-systems-77-classes": ("many_class_systems", build(), BOOTSTRAP),
    "api-keywords-100k": ("short_rows_tenth", python(API_KEYWORDS), {}),
    "api-keywords-1m": ("short_rows", python(API_KEYWORDS), {}),
    "api-compare": ("systems", python(API_COMPARE), BOOTSTRAP),
}
# Only when named: its input takes 6 GB.
SCALE = {"billion": ("billion_tokens", build(*KEYWORDS), {})}
PAGES = {"page-ungdc": "ungdc", "page-platforms": "platforms", "page-1m-terms": "distinct_terms"}


def prepared(work, name):
    folder = work / name
    if not hasattr(inputs, name):
        unpacked(work, name)
    elif not folder.exists():
        getattr(inputs, name)(folder)
    return folder


def measure(command, folder):
    """Seconds, and the peak of the resident memory of the process and its children, in GB."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
            )
        with suppress(psutil.TimeoutExpired):
            if status := process.wait(0.1):
                raise click.ClickException(f"exit status {status} from {command} in {folder}")
            return time.perf_counter() - start, peak / 1e9


def compare(name, folder, ours, peers, repeats):
    commands = {"": ours, **{peer: command for peer, command in peers.items() if shutil.which(command[0])}}
    for path in folder.rglob("*.*"):  # so that whoever goes first does not pay for the disk
        path.read_bytes()
    rounds = [{who: measure(command, folder) for who, command in commands.items()} for _ in range(repeats)]

    def figures(who):
        return (
            f"{median(each[who][0] for each in rounds):.2f} s, {max(each[who][1] for each in rounds):.2f} GB"
        )

    beside = [
        f"{peer}: {figures(peer)}; ratio {median(each[''][0] / each[peer][0] for each in rounds):.2f}"
        if peer in commands
        else f"{peer}: not installed"
        for peer in peers
    ]
    click.echo(f"| {name} | {figures('')} | {' / '.join(beside)} |")


def time_page(name, folder, repeats):
    measure(build(*KEYWORDS), folder)
    path = folder.parent / "site" / folder.name / "index.html"
    painted = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
    search = """async () => {
        const box = document.getElementById("explorer-search");
        box.scrollIntoView(); PAINTED
        const start = performance.now();
        box.value = "e"; box.dispatchEvent(new Event("input")); PAINTED
        return performance.now() - start; }""".replace("PAINTED", painted)
    usable, answers = [], []
    with chromium() as browser:
        for _ in range(repeats):
            page = browser.new_page()
            page.goto(path.as_uri())
            usable.append(page.evaluate(f"async () => {{ {painted} return performance.now(); }}"))
            answers.append(page.evaluate(search))
            page.close()
    size = path.stat().st_size / 1e6
    click.echo(
        f"| {name} | usable in {median(usable):.0f} ms, search in {median(answers):.0f} ms, {size:.1f} MB | |"
    )


@click.command()
@click.argument("work", type=click.Path(path_type=Path, resolve_path=True))
@click.argument("names", nargs=-1, type=click.Choice([*TARGETS, *SWEEP, *SCALE, *PAGES]))
@click.option("--repeats", default=3, show_default=True)
def main(work, names, repeats):
    """Run the named cases, or all. WORK keeps their inputs (3 GB) between runs."""
    os.environ["NLTK_DATA"] = str(unpacked(work, "nltk_data"))
    click.echo("| Case | reportgen | Beside |\n|---|---|---|")
    for name in names or [*TARGETS, *SWEEP, *PAGES]:
        if name not in PAGES:
            source, ours, peers = (TARGETS | SWEEP | SCALE)[name]
            compare(name, prepared(work, source), ours, peers, repeats)
        elif CHROMIUM:
            time_page(name, prepared(work, PAGES[name]), repeats)


if __name__ == "__main__":
    main()
