"""pytest's --thorough: once nbval has run a notebook, run each cell again from the bottom up.

The second pass uses the same kernel, and must repeat the first one's outputs, figures included.
Going upwards is what reveals a reused name: from the top, each cell would repair the next.
"""

from collections.abc import Generator

import pytest
from nbval.plugin import IPyNbCell, IPyNbFile

from ipwlab.workbook.hiding import uncover


class CellAgain(IPyNbCell):
    first: IPyNbCell

    def runtest(self) -> None:
        super().runtest()  # compares all but the figures with the stored outputs
        if self.first.test_outputs is not None and _figures(self) != _figures(self.first):
            self.raise_cell_error("Run again, the cell draws a different figure")


def _figures(run: IPyNbCell) -> list[str]:
    shown = [output.get("data", {}) for output in run.test_outputs]
    return [data["image/png"] for data in shown if "image/png" in data]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--thorough", action="store_true", help="every check that CI makes")


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    if isinstance(collector, IPyNbFile):
        runs = [run for run in report.result if isinstance(run, IPyNbCell)]
        for run in reversed(runs):
            uncover(run.cell)  # so that either pass is compared with a covered answer itself
            stored = run.cell.execution_count is not None  # an exercise sheet stores no outputs
            if stored and collector.config.getoption("thorough"):
                again = CellAgain.from_parent(
                    collector,
                    name=f"{run.name} again",
                    cell_num=run.cell_num,
                    cell=run.cell,
                    options=run.options,
                )
                again.first = run
                report.result.append(again)
    return report
