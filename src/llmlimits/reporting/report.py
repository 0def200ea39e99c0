"""Makes a report's folder: `index.html`, `report.json`, and each plot as a file."""

import json
import warnings
from base64 import b64encode
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path

from matplotlib import rc_context

from llmlimits.analysis.findings import Findings, find
from llmlimits.analysis.runs import runs_of
from llmlimits.auditing.audit import audit_folder
from llmlimits.building.provenance import this_program
from llmlimits.cards.card import ROWS_AUDITED
from llmlimits.figures import Positions
from llmlimits.registry import load_generator
from llmlimits.reporting.canvas import STYLE, Plot
from llmlimits.reporting.page import render_page
from llmlimits.reporting.plots import plots_of
from llmlimits.scoring.errors import InputError
from llmlimits.scoring.folder import Folder, Manifest
from llmlimits.scoring.matching import score_predictions
from llmlimits.scoring.predictions import Prediction
from llmlimits.scoring.summary import summarise
from llmlimits.workers import THIS_PROCESS

PAGE_FILE, DATA_FILE = "index.html", "report.json"

_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_DOTS_PER_INCH, _PIXELS_PER_INCH = 150, 96


def write_report(
    folder: Folder,
    manifest: Manifest,
    predictions: Iterable[Prediction],
    out: Path,
    form: str,
    asked: Manifest | None = None,
) -> Findings:
    """`asked` has the counts of the rows that were asked, if not all were."""
    earlier = _earlier_report(out)
    generator = load_generator(manifest["dataset"])
    runs = runs_of(generator, score_predictions(folder, manifest, predictions, generator.scorer))
    touched = {config for run in runs for config, _, _ in run.tally.cells}
    grid = {config: cells for config, cells in manifest["grid"].items() if config in touched}
    audit = audit_folder(folder, manifest | {"grid": grid}, ROWS_AUDITED, THIS_PROCESS)
    findings = find(generator, manifest, runs, audit)
    summaries = [{"run": run.name} | summarise(asked or manifest, run.tally) for run in runs]

    files, shown = {}, []
    for plot, image in _drawn(plots_of(generator, findings), form):
        files[name := f"{plot.name}.{form}"] = image
        source = f"data:{_MEDIA_TYPES[form]};base64,{b64encode(image).decode()}"
        width = round(plot.figure.get_figwidth() * _PIXELS_PER_INCH)
        shown.append(
            {
                "title": plot.title,
                "caption": plot.caption,
                "file": name,
                "source": source,
                "width": width,
            }
        )
    alignment = next(
        (f.from_the_right for f in generator.figures if isinstance(f, Positions)), None
    )
    page = render_page(
        findings,
        manifest=manifest,
        summaries=summaries,
        plots=shown,
        alignment=alignment,
        program=this_program(),
    )
    files[PAGE_FILE] = page.encode(errors="replace")
    data = {"llmlimits_report": [*files], "runs": summaries} | findings.as_json()
    _save(out, {DATA_FILE: json.dumps(data, indent=1).encode()} | files, earlier)
    return findings


def _drawn(plots: Iterator[Plot], form: str) -> Iterator[tuple[Plot, bytes]]:
    with rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
        for plot in plots:
            image = BytesIO()
            plot.figure.savefig(image, format=form, dpi=_DOTS_PER_INCH, metadata={"Date": None})
            yield plot, image.getvalue()


def _earlier_report(out: Path) -> set[str]:
    """The files of the report that `out` holds, if it does."""
    try:
        return {DATA_FILE, *json.loads((out / DATA_FILE).read_bytes())["llmlimits_report"]}
    except (OSError, ValueError, LookupError, TypeError):
        return set()


def _save(out: Path, files: dict[str, bytes], earlier: set[str]) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        present = {path.name for path in out.iterdir()}
        if foreign := sorted((present & files.keys()) - earlier):
            raise InputError(f"{out / foreign[0]} is not from a report. Choose another --out.")
        for name in (present & earlier) - files.keys():
            (out / name).unlink()
        for name, content in files.items():
            (out / name).write_bytes(content)
    except OSError as problem:
        raise InputError(f"cannot write to {out}: {problem.strerror}.") from None
