import nbformat
from nbclient import NotebookClient

CELLS = [
    """import optimist, pandas
rows = [("m", "<b>$x$", run, time, run + time) for run in range(3) for time in (1, 2)]
columns = ["environment", "algorithm", "run", "time", "regret"]
results = optimist.Results.from_frame(pandas.DataFrame(rows, columns=columns))
results""",
    "results[0]",
    "results.plot()",
    "import matplotlib.pyplot as plt; plt.close(plt.figure()); results.plot_distribution()",
]


def test_results_and_figures_show_once_in_a_fresh_kernel():
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    NotebookClient(notebook, timeout=120).execute()
    shown = [[out.data for out in cell.outputs if "data" in out] for cell in notebook.cells]
    assert list(map(len, shown)) == [1] * 4
    assert all("&lt;b&gt;$x$" in data["text/html"] for (data,) in shown[:2])
    assert all("image/png" in data for (data,) in shown[2:])
