"""Settings for every test and notebook run."""

import gc
import os

import pytest

pytest_plugins = ["tools.run_again"]
collect_ignore_glob = ["tests/fixtures/*"]  # its notebooks are data, and must not be run

os.environ["TQDM_DISABLE"] = "1"  # progress bars would put timings into notebook outputs
# Tests run in parallel, where the numerical libraries' own threads would only collide.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(50_000)  # or Python would search the thousands of collected tests again and again

# --portable runs the library's and the workbook's tests, and of the rest only a sheet and `mark`.
THE_REST = (
    "exercises/",
    "lectures/",
    "solutions/",
    "tests/browser/",
    "tests/classroom/",
    "tests/notebooks/",
    "tests/workbook/test_install.py",
    "tests/workbook/test_lock.py",
)
A_SHEET_AND_MARK = (
    "solutions/03_hajek_and_horvitz_thompson.ipynb",
    "tests/classroom/test_on_every_system.py",
)


def pytest_addoption(parser):
    parser.addoption("--portable", action="store_true", help="the tests for Windows and macOS")


def pytest_ignore_collect(collection_path, config):
    browser = collection_path == config.rootpath / "tests" / "browser"
    sheet = collection_path.parent == config.rootpath / "exercises"  # test_exercises.py runs it too
    if (browser or sheet) and not config.getoption("thorough"):
        return True
    if config.getoption("portable") and collection_path.is_file():
        name = collection_path.relative_to(config.rootpath).as_posix()
        if name.startswith(THE_REST) and name not in A_SHEET_AND_MARK:
            return True
    return None


def pytest_configure(config):
    for name in A_SHEET_AND_MARK if config.getoption("portable") else ():
        if not (config.rootpath / name).exists():
            raise pytest.UsageError(f"--portable must run {name}, which is missing")
    config.addinivalue_line("filterwarnings", "ignore::ipwlab.core.errors.DiagnosticWarning")
    config.addinivalue_line("filterwarnings", "ignore:FigureCanvasAgg is non-interactive")
