"""Runs the manual's examples as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from llmlimits.registry import dataset_names
from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OWN_DATASETS = [name for name in dataset_names() if name != "words"]


def needs_extras(page):
    """Such a page gives the install command on a line of its own."""
    return bool(re.search(r"^pip install ", re.sub(_RUNNABLE, "", _text(page)), re.MULTILINE))


def run(command, folder, environment):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, cwd=folder, env=environment | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_examples(page, release, folder, environment):
    (folder / "out").mkdir()
    for name in OWN_DATASETS:
        if f"out/{name}" in _text(page):
            (folder / "out" / name).symlink_to(release(name))
    (folder / "examples").symlink_to(ROOT / "examples")
    for language, code in re.findall(_RUNNABLE, _text(page)):
        if not code.startswith("make "):  # CI runs those itself.
            program = [sys.executable, "-c"] if language == "python" else ["sh", "-ec"]
            run([*program, code], folder, environment)


_RUNNABLE = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)


def _text(page):
    return page.read_text(encoding="utf-8")
