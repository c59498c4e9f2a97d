"""Draws ratios as an SVG of bars that start at 1x, on a logarithmic scale."""
import math
from html import escape

COLOURS = ["#1f6fb2", "#e08a1e", "#5a9a4b"]
LEFT, PER_DOUBLING, BAR, TOP = 290, 52, 12, 50


def x_of(ratio):
    return LEFT + PER_DOUBLING * math.log2(ratio)


def text(x, y, words, anchor="start", fill="#222"):
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" fill="{fill}">{escape(words)}</text>'


def draw(series):
    """Takes, for each series' name, each workload's ratio."""
    workloads = list(next(iter(series.values())))
    row = BAR * len(series) + 8
    bottom = TOP + row * len(workloads)
    parts = [text(10, 18, "Transom's speed as a multiple of the best MPI's")]
    for ratio in (2.0**power for power in range(-2, 9)):
        parts.append(f'<path d="M{x_of(ratio):.0f} {TOP - 4}V{bottom}" stroke="{"#222" if ratio == 1 else "#ddd"}"/>')
        parts.append(text(x_of(ratio), bottom + 14, f"{ratio:g}x", "middle"))
    parts += [text(10, TOP + row * i + row // 2, workload) for i, workload in enumerate(workloads)]
    for place, ((name, ratios), colour) in enumerate(zip(series.items(), COLOURS)):
        parts.append(text(10 + 180 * place, 36, f"\u25a0 {name}", fill=colour))
        for workload, ratio in ratios.items():
            y = TOP + row * workloads.index(workload) + BAR * place
            start, end = sorted((LEFT, x_of(ratio)))
            parts.append(f'<rect x="{start:.0f}" y="{y}" width="{end - start:.0f}" height="{BAR - 1}" fill="{colour}"/>')
            parts.append(text(end + 4, y + BAR - 2, f"{ratio:.3g}"))
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{bottom + 24}" font-family="sans-serif" '
            'font-size="11">\n<rect width="100%" height="100%" fill="#fff"/>\n' + "\n".join(parts) + "\n</svg>\n")
