import nbformat
from nbclient import NotebookClient


def test_the_tour_runs_and_displays(examples):
    notebook = nbformat.read(examples / "tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": examples}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    kinds = [kind for output in outputs for kind in output.get("data", {})]
    assert "error" not in {output.output_type for output in outputs}
    assert kinds.count("text/html") >= 6
    assert "image/svg+xml" in kinds
    assert "THEN Daughter(x, y)" in outputs[-1].text


def test_the_tour_is_saved_with_its_outputs(examples):
    cells = nbformat.read(examples / "tour.ipynb", as_version=4).cells
    assert all(cell.outputs for cell in cells[2:] if cell.cell_type == "code")
