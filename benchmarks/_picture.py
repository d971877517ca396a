"""The README's picture of accuracy against time."""

from matplotlib.figure import Figure

OURS, PEERS = "#0b6bb8", "#6b6b6b"


def draw_accuracy_and_time(ours, peers, n_sets, path):
    """``ours`` and ``peers`` map a model's name to its relative time and its accuracy."""
    figure = Figure((7, 3.8), dpi=130, layout="constrained")
    axes = figure.subplots()
    for models, colour, weight in (ours, OURS, "bold"), (peers, PEERS, "normal"):
        for name, (time, accuracy) in models.items():
            axes.scatter(time, accuracy, 60, colour, zorder=2)
            label = f"{name}: {accuracy:.1f}%"
            place = {"xytext": (9, 0), "textcoords": "offset points", "va": "center"}
            axes.annotate(label, (time, accuracy), color=colour, weight=weight, **place)
    slowest = max(time for time, _ in (ours | peers).values())
    ticks = [0.5, 1, 2, 5, 10, 20, 50]
    axes.set(xscale="log", ylabel="Mean accuracy, %")
    axes.set_xticks(ticks, [f"{tick}×" for tick in ticks])
    axes.set(xlim=(0.5, 7 * slowest), xlabel="Time to train and predict, relative to word TF-IDF")
    axes.set_title(f"Classifying {n_sets} public data sets: higher and further left is better")
    axes.minorticks_off()
    axes.margins(y=0.1)
    axes.grid(color="#ececec")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
