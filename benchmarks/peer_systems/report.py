"""The results as a Markdown table and as a chart."""

from html import escape

COLUMNS = {
    "recall_at_5": ("recall at 5", ".3f"),
    "recall_at_10": ("recall at 10", ".3f"),
    "sessions_at_10": ("real sessions, at 10", ".3f"),
    "median_ms": ("search, median (ms)", ".1f"),
    "cpu_ms": ("search, CPU (ms)", ".1f"),
    "p95_ms": ("search, p95 (ms)", ".1f"),
    "messages_per_s": ("ingest (messages/s)", ",d"),
    "cold_start_s": ("cold start (s)", ".2f"),
    "peak_mb": ("peak memory (MB)", "d"),
    "install_mb": ("install (MB)", "d"),
}
WIDTH, TOP, ROW, BAR = 720, 48, 24, 210
STYLE = """
text { font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.page { fill: #fff; stroke: #d1d9e0 } .bar { fill: #afb8c1 } .ours .bar { fill: #1a7f64 }
.ours text, .heading { font-weight: 600 } .note { font-size: 11.5px; fill: #59636e }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 } .page { fill: #0d1117; stroke: #3d444d } .bar { fill: #59636e }
  .ours .bar { fill: #3fb996 } .note { fill: #9198a1 }
}
"""


def table(results):
    rows = [["system", *(title for title, _ in COLUMNS.values())], ["---", *["---:"] * len(COLUMNS)]]
    for name, figures in results["systems"].items():
        rows.append(
            [name, *(format(figures[key], form) if key in figures else "" for key, (_, form) in COLUMNS.items())]
        )
    return "\n\n".join(["\n".join(f"| {' | '.join(row)} |" for row in rows), *omissions(results)])


def omissions(results):
    names = results["not_installed"]
    return [f"Left out, since the install failed: {'; '.join(names)}."] if names else []


def chart(results):
    """It has a background of its own, so it stays readable where the page's theme is not the browser's."""
    systems = [(name, figures) for name, figures in results["systems"].items() if "recall_at_10" in figures]
    systems.sort(key=lambda system: -system[1]["recall_at_10"])
    slowest = max(figures["median_ms"] for _, figures in systems)
    notes = (
        f"Retrieval recall, not answer accuracy: {results['questions']} questions on {len(results['conversations'])} "
        "conversations, one embedding model, no language model.",
        "Nothing in wellkept was fitted on them.",
        *omissions(results),
    )
    bottom = TOP + ROW * len(systems) + 16
    height = bottom + 16 * len(notes)
    summary = "; ".join(
        f"{name}: {figures['recall_at_10']:.2f}, {figures['median_ms']:.1f} ms" for name, figures in systems
    )
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" role="img">',
            f"<title>Recall at 10 and median search time. {escape(summary)}</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="page" x=".5" y=".5" width="{WIDTH - 1}" height="{height - 1}" rx="6"/>',
            '<text class="heading" x="160" y="32">Evidence found in the top 10</text>',
            f'<text class="heading" x="430" y="32">Median search, {results["records"]:,} records</text>',
            *(_row(name, figures, TOP + ROW * row, slowest) for row, (name, figures) in enumerate(systems)),
            *(f'<text class="note" x="20" y="{bottom + 16 * row}">{note}</text>' for row, note in enumerate(notes)),
            "</svg>\n",
        ]
    )


def _row(name, figures, y, slowest):
    recall, wait = figures["recall_at_10"], figures["median_ms"]
    return (
        f'<g class="{"ours" if name == "wellkept" else "other"}">'
        f'<text x="150" y="{y + 12}" text-anchor="end">{escape(name)}</text>'
        + _bar(160, y, recall, f"{recall:.0%}")
        + _bar(430, y, wait / slowest, f"{wait:.{1 if wait < 100 else 0}f} ms")
        + "</g>"
    )


def _bar(x, y, share, label):
    width = max(BAR * share, 1)
    return (
        f'<rect class="bar" x="{x}" y="{y}" width="{width:.1f}" height="15" rx="2"/>'
        f'<text x="{x + width + 6:.1f}" y="{y + 12}">{label}</text>'
    )
