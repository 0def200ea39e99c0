"""An audit as a table for people."""

from itertools import groupby
from textwrap import fill

from llmlimits.auditing.audit import Audit
from llmlimits.scoring.display import aligned, percent


def format_audit(audit: Audit) -> str:
    lines = [f"{audit['dataset']} {audit['version']}, seed {audit['seed']}"]
    for config, cells in groupby(audit["cells"], lambda cell: cell["config"]):
        header = [config, "rows", "floor", "best score", "best shortcut", "verdict"]
        lines += ["", *aligned([header, *map(_table_row, cells)], left=(0, 4, 5))]
    for title, notes in (("Shortcuts", audit["shortcuts"]), ("Easy cells", audit["easy"])):
        lines += ["", title] if notes else []
        lines += [
            fill(f"{name}: {note}", 100, initial_indent="  ", subsequent_indent="    ")
            for name, note in notes.items()
        ]
    return "\n".join([*lines, "", conclusion(audit)])


def verdict_on(cell: Audit) -> str:
    if cell["unexplained"]:
        return f"ABOVE THE FLOOR: {', '.join(cell['unexplained'])}"
    if not cell["has_enough_rows"]:
        return "too few rows to tell"
    return f"easy: {', '.join(cell['easy'])}" if cell["easy"] else "at the floor"


def conclusion(audit: Audit) -> str:
    cells = audit["cells"]
    above = sum(bool(cell["above_floor"]) for cell in cells)
    unexplained = sum(bool(cell["unexplained"]) for cell in cells)
    untold = sum(not cell["has_enough_rows"] for cell in cells)
    too_few = f"{untold:,} with too few rows to tell, " * bool(untold)
    return (
        f"Cells: {len(cells) - above - untold:,} at the floor, {too_few}"
        f"{above - unexplained:,} labelled as easy, "
        f"{unexplained:,} above the floor with no label."
    )


def _table_row(cell: Audit) -> list[str]:
    scores = f"{cell['rows']:,}", percent(cell["floor"]), percent(cell["best_score"])
    return [cell["cell"], *scores, cell["best_shortcut"] or "-", verdict_on(cell)]
