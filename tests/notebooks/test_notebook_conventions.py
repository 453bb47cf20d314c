"""Each convention's check passes a sound notebook, and fails one with the fault planted."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools.checks import problems
from tools.notebooks import ROOT, inputs, read, write_pair
from tools.rebinding import reused_names
from tools.refresh import refresh

DRAWING = "# Figure: a line\n" + "pass\n" * 5 + "pass"
VOTE = "**Predict:** what is the sum?\n\n- **A.** Four\n- **B.** Five"


def text(source, slide="-", *tags):
    metadata = {"slideshow": {"slide_type": slide}, **({"tags": list(tags)} if tags else {})}
    return new_markdown_cell(source, metadata=metadata)


def code(source, slide="-", *tags, prints=None):
    outputs = [new_output("stream", text=prints)] if prints else []
    return new_code_cell(source, metadata=text("", slide, *tags).metadata, outputs=outputs)


def figure(source, slide, *tags):
    cell = code(source, slide, *tags)
    cell.metadata["alt"] = "A line."
    cell.outputs = [new_output("display_data", {"image/png": "AAAA"})]
    return cell


def in_order(cells):
    for count, cell in enumerate((c for c in cells if c.cell_type == "code"), 1):
        cell.execution_count = count
    return new_notebook(cells=cells)


def sound():
    return [
        text("# Sums", "slide"),
        text(f"## Two and two\n\n{VOTE}", "slide"),
        code("total = 2 + 2\nprint(total)", "fragment", "answer", prints="4\n"),
        text("It is four.", "-", "answer"),
        figure(DRAWING, "-", "figure"),
        text(r"$$\hat\mu_1 - \mu_1 = \frac{E_n[w_1 (Y - \mu_1)]}{E_n[w_1]}$$"),
        text("## Reading a paper", "slide"),
        text("## Going deeper", "skip"),
        text("**Predict:** out of class, does a question need choices?", "skip"),
        text("No.", "skip", "answer"),
    ]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "lectures").mkdir()
    write_pair(in_order(sound()), tmp_path / "lectures" / "01b_sums.ipynb")
    return tmp_path / "lectures" / "01b_sums.ipynb"


LONG = " + ".join(["E[w_1 Y]"] * 4)
FAULTS = {
    "is on no slide": {1: text(VOTE, "notes")},
    "needs choices": {1: text("## Two and two\n\n**Predict:** what is the sum?", "slide")},
    "is hidden as an answer": {3: text("**Predict:** and now?", "-", "answer")},
    'needs tags=["answer"]': {2: code("print(4)", "fragment", prints="4\n")},
    "appears with its answer": {2: text("Wait.", "notes", "answer")},
    "answer is on no slide": {2: text("Four.", "notes", "answer"), 3: text("Next.")},
    "holds a heading": {3: text("## Four", "-", "answer")},
    "is an answer and may not be run": {5: code("total")},
    'tag it "figure"': {4: figure(DRAWING, "-")},
    "must begin": {4: figure("pass", "-", "figure")},
    "student must write": {4: figure("### BEGIN SOLUTION", "-", "figure")},
    "must open with a heading": {4: code("print(5)", "slide", prints="5\n")},
    "code on the title slide": {1: text(VOTE)},
    "must start a slide": {5: text("A pause.", "-", "break")},
    "at most one break": {i: text("## Reading a paper", "slide", "break") for i in (5, 6)},
    "no slide is headed": {6: text("## The end", "slide")},
    'must be "skip"': {7: text("## Going deeper", "slide")},
    "no slide type": {5: new_markdown_cell("The end.")},
    "too wide": {5: text(f"$${LONG} = {LONG}$$")},
    "90 characters": {5: code("print('-' * 90)", prints="-" * 90)},
    "each assign": {4: code("total = 5"), 5: code("total")},
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_planted_fault_is_reported(path, message):
    assert problems(path) == []
    write_pair(in_order([FAULTS[message].get(i, c) for i, c in enumerate(sound())]), path)
    assert message in "\n".join(problems(path))


@pytest.mark.parametrize(
    ("slides", "breaks", "fits"), [(32, 0, True), (33, 0, False), (33, 1, True)]
)
def test_a_class_has_at_most_32_slides(path, slides, breaks, fits):
    cells = sound()  # it has three
    more = [text("## More", "slide", *["break"] * (i < breaks)) for i in range(slides - 3)]
    write_pair(in_order([*cells[:6], *more, *cells[6:]]), path)
    assert problems(path) == ([] if fits else ["class 1 has 33 slides, over 32"])


def test_a_long_equation_passes_once_it_is_broken(path):
    broken = text(rf"$$\begin{{aligned}} &{LONG} \\ &= {LONG} \end{{aligned}}$$", "skip")
    write_pair(in_order([*sound(), broken]), path)
    assert problems(path) == []


@pytest.mark.parametrize(
    ("cells", "reported"),
    [
        (["y = 1", "print(y)", "y = 2"], True),
        (["y = 1", "y += 1"], True),
        (["y = 1", "def f():\n    return y", "f()", "for y in [2]:\n    pass"], True),
        (["y = 1\ndef f():\n    return y", "f()", "y = 2"], True),
        (["t = {}", "print(t)", "t['w'] = 1"], True),
        (["t = []", "print(t)", "t.append(1)"], True),
        (["rng = np.random.default_rng(0)", "rng.random()"], True),
        (["ax = 1\nprint(ax)", "ax = 2\nprint(ax)"], False),
        (["y = 1", "print(y)", "[y for y in [2]]\ndef f(y):\n    return y"], False),
        (["import os", "import os", "os.environ['A'] = 'b'", "%time os.sep"], False),
    ],
)
def test_a_reused_name_is_found_by_reading(cells, reported):
    assert bool(reused_names(in_order([code(cell) for cell in cells]))) == reported


def test_only_the_stored_notebook_is_in_the_hidden_form(path):
    stored = nbformat.read(path, as_version=4).cells
    assert stored[2].metadata.jupyter == {"outputs_hidden": True}
    assert stored[3].source.startswith("<details")
    assert stored[4].metadata.jupyter == {"source_hidden": True}
    assert "hidden" not in path.with_suffix(".py").read_text()
    assert inputs(read(path)) == inputs(in_order(sound()))


def test_an_author_can_edit_the_stored_notebook(path):
    edited = nbformat.read(path, as_version=4)
    edited.cells[3].source = edited.cells[3].source.replace("four", "FOUR")
    nbformat.write(edited, path)
    assert refresh(path, run=False) == []
    assert "\n# It is FOUR.\n" in path.with_suffix(".py").read_text()

    del edited.cells[4].metadata["jupyter"]  # unfolded, and saved so
    nbformat.write(edited, path)
    assert "not hidden or folded" in problems(path)[0]
    assert refresh(path, run=False) == []


def test_changed_code_must_be_run(path):
    script = path.with_suffix(".py")
    script.write_text(script.read_text().replace("2 + 2", "2 + 3"))
    with pytest.raises(ValueError, match="code has changed"):
        refresh(script, run=False)


def test_a_changed_output_and_a_cell_that_does_not_repeat_are_caught(tmp_path):
    picture = figure("display({'image/png': 'AAAA' * len(seen)}, raw=True)", "-")
    cells = [
        code("print(4)", "-", "answer", prints="4\n"),
        code("print(5)", prints="4\n"),
        code("seen = [1]"),
        code("print(len(seen))", prints="1\n"),
        picture,
        code("list.append(seen, 2)"),
    ]
    write_pair(in_order(cells), tmp_path / "a.ipynb")
    options = [
        "--nbval",
        "--nbval-current-env",
        "-p",
        "tools.run_again",
        "--thorough",
        "-q",
        "--tb=no",
    ]
    command = [sys.executable, "-m", "pytest", *options, "--rootdir", tmp_path, tmp_path]
    report = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    failed = [line.split("::")[1].split(" - ")[0] for line in report.splitlines() if "::" in line]
    assert failed == ["Cell 1", "Cell 4 again", "Cell 3 again", "Cell 1 again"]
