"""The tutorial notebook runs, and shows what its text says."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.ipynb"


def test_tutorial(tmp_path):
    notebook = nbformat.read(TUTORIAL, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("second = qv.dashboard(cross)"))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()

    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    pages = " ".join(data.get("text/html", "") for data in shown)
    assert "A QTL on chr 4" in pages
    assert "Two classes with different QTL effects" in pages
    assert "antibody_titre" in pages
    assert sum("application/vnd.plotly.v1+json" in data for data in shown) == 4
    assert len(set(re.findall(r'<iframe[^>]* src="([^"]+)"', pages))) == 2
    assert (tmp_path / "activity.html").exists()
