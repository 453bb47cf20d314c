"""Set the project up and run one task. It needs nothing but Python 3.11 or later.

python run.py start      open your own copy of the course in JupyterLab
python run.py test       run the tests and every notebook; --thorough adds the rest of CI's
python run.py lint       run ruff, import-linter and mypy
python run.py refresh    run notebooks, store their outputs and regenerate the exercises
python run.py book       build the static book in build/book
python run.py slides     step through every deck in headless Chromium
python run.py colab      test the library on the package versions that Colab has
python run.py windows    test on Windows Python, under Wine
python run.py benchmark  one of those that docs/evidence.md names
python run.py uv ...     any uv command, such as: uv run jupyter lab
"""

import os
import platform
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTEST = "pytest --nbval --nbval-current-env -rfEs -n 2 --dist loadscope --no-loadscope-reorder"
TASKS = {  # arguments to `uv run`; the caller's own are added to the last command
    "start": ["--no-dev --extra slides ipwlab start"],
    "test": [PYTEST],
    "lint": ["ruff check", "ruff format --check", "lint-imports", "mypy"],
    "refresh": ["python -m tools.refresh"],
    "book": ["--group book python -m tools.book"],
    "slides": ["python -m tools.slides"],
    "colab": ["python -m tools.colab"],
    "windows": ["python -m tools.windows"],
    "benchmark": ["--group benchmark python -m benchmarks"],
}


def pythons(system: str, machine: str) -> str:
    """Those for which uv.lock has a wheel of everything, so that nothing needs a compiler."""
    return ">=3.13,<3.15" if (system, machine) == ("Windows", "ARM64") else ">=3.11,<3.15"


def find_uv() -> str:
    """The uv on the PATH, or else one installed into .uv/, which leaves the system alone."""
    home = ROOT / ".uv"
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    if uv := shutil.which("uv", path=scripts) or shutil.which("uv"):
        return uv
    print("Installing uv into .uv/ ...", flush=True)
    run(sys.executable, "-m", "venv", str(home))
    run(str(scripts / "python"), "-m", "pip", "install", "--quiet", "uv")
    return str(scripts / "uv")


def run(*command: str) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)


def main() -> None:
    task, extra = (sys.argv[1:] or [""])[0], sys.argv[2:]
    if task not in [*TASKS, "uv"]:
        print(__doc__)
        sys.exit(0 if task in ("", "-h", "--help") else f"There is no task {task!r}.")
    uv = find_uv()
    # uv downloads such a Python if the machine has none.
    os.environ.setdefault("UV_PYTHON", pythons(platform.system(), platform.machine()))
    # Not .venv: iCloud marks the files of a dotted folder hidden, and Python skips a hidden .pth.
    os.environ.setdefault("UV_PROJECT_ENVIRONMENT", "venv")
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the task to answer
    if task == "uv":
        return run(uv, *extra)
    for command in TASKS[task]:
        run(uv, "run", "--frozen", *command.split(), *(extra if command == TASKS[task][-1] else []))


if __name__ == "__main__":
    main()
