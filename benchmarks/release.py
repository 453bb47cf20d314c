"""Time this checkout against release 0.2.0, each in its own process, on every core."""

import json
import os
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.tables import header, row
from benchmarks.timing import best, table

RELEASE = "ce7a8f4"
ROOT = Path(__file__).resolve().parent.parent


def measure() -> dict[str, tuple[float, float]]:
    """Each task's best time and its answer, with whichever ipwlab this process finds."""
    import ipwlab as lab

    warnings.simplefilter("ignore", lab.DiagnosticWarning)
    nhefs = lab.load("nhefs").dropna(subset=["wt82_71"])
    columns = lab.design_matrix(nhefs, lab.NHEFS_COVARIATES)
    listed, pairs = columns.join(nhefs[["wt82_71", "qsmk"]]), table(1000, 1)[0]["x0"] + 0.3

    wide, many = table(5000, 70, seed=11)

    def by_formula(data: Any) -> Any:
        return lab.ipw(data, "wt82_71", "qsmk", lab.NHEFS_COVARIATES)

    def aipw(rows: int) -> Any:
        data, x = table(rows, 5, seed=11)
        return lambda: lab.aipw(data, "y", "d", x).estimate

    def limit(data: Any, x: list[str]) -> float:
        return lab.ipw(data, "y", "d", x).ci.low

    tasks = {
        "NHEFS `ipw`, formula": (lambda: by_formula(nhefs).se, 200),
        "The same, with its interval": (lambda: by_formula(nhefs).ci.low, 200),
        "NHEFS `ipw`, list": (lambda: lab.ipw(listed, "wt82_71", "qsmk", list(columns)).se, 200),
        "Default bootstrap of the formula": (lambda: lab.bootstrap(by_formula, nhefs).se, 1),
        "Default `aipw`, 2,000 by 5": (aipw(2000), 3),
        "Default `aipw`, 100,000 by 5": (aipw(100_000), 1),
        "`study`, 5,000 by 70": (lambda: lab.study(wide, "y", "d", many).effect.estimate, 1),
        "Exact bounds, 1,000 pairs": (lambda: lab.rosenbaum(pairs, method="exact").gamma_star, 1),
    }
    for rows, width in [(10_000, 10), (100_000, 20)]:
        data, x = table(rows, width, seed=11)
        tasks[f"`ipw` with its interval, {rows:,} by {width}"] = (
            partial(limit, data, x),
            10**6 // rows,
        )
    found = {}
    for name, (task, repeats) in tasks.items():
        answers: list[float] = []
        seconds = best(lambda task=task, answers=answers: answers.append(task()), repeats)  # type: ignore[misc]
        found[name] = seconds, answers[0]
    return found


def _in(folder: Path) -> dict[str, Any]:
    def python(code: str) -> Any:
        environment = {
            **os.environ,
            "TQDM_DISABLE": "1",
            "PYTHONPATH": f"{folder}{os.pathsep}{ROOT}",
        }
        return json.loads(
            subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=environment)
        )

    clock = "import time; t = time.perf_counter(); import ipwlab; print(time.perf_counter() - t)"
    tasks = python("import json, benchmarks.release as r; print(json.dumps(r.measure()))")
    return {**tasks, "`import ipwlab`": (min(python(clock) for _ in range(5)), None)}


def main(only: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "ipwlab"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        turns = [(_in(Path(folder)), _in(ROOT)) for _ in range(3)]  # a machine's speed drifts
    before, now = (
        {name: min((run[name] for run in runs), key=lambda found: found[0]) for name in runs[0]}
        for runs in zip(*turns, strict=True)
    )
    header(
        "Against release 0.2.0",
        "Task",
        "Now (s)",
        "0.2.0 (s)",
        "Times faster",
        "Answer now",
        "Then",
    )
    for name, (seconds, answer) in now.items():
        answers = ["" if a is None else f"{a:.6g}" for a in (answer, before[name][1])]
        row(
            name,
            f"{seconds:.3g}",
            f"{before[name][0]:.3g}",
            f"{before[name][0] / seconds:.1f}",
            *answers,
        )
