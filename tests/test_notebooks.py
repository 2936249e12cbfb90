from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
SHOWN = {
    "taylor-and-the-descent-lemma": ["1.0 0.25 0.01", "2*x1 + x2 - 1/4", "<β = 2>, <L = 10>", "<proof proved"],
    "gradient-descent-and-sgd": ["<run of 1 step to (-1)", "f has a minimiser: refuted", "<proved: the steps"],
}


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
@pytest.mark.long
def test_a_notebook_reproduces_its_lecture(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit it without outputs"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    text = "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)
    assert [part for part in SHOWN[path.stem] if part not in text] == []
    assert "Warning" not in text and "<unknown" not in text
    assert {"text/markdown", "image/png"} <= {kind for output in outputs for kind in output.get("data", {})}
