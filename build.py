"""`python build.py ...` is `llmlimits build ...`."""

import runpy
import sys
from importlib.util import find_spec
from pathlib import Path

if __name__ == "__main__":
    # This folder hides the packaging tool `build`, and after `--out llmlimits` the package too.
    here = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != here]
    if __spec__ is not None:  # `python -m build` means the packaging tool.
        if not find_spec("build"):
            sys.exit("Error: the packaging tool is not installed. Run `pip install build`.")
        runpy.run_module("build", run_name="__main__", alter_sys=True)
    elif not find_spec("llmlimits"):
        sys.exit("Error: llmlimits is not installed. Run `make datasets`, or `pip install .` here.")
    else:
        from llmlimits.cli import main

        main(["build", *sys.argv[1:]], prog_name="llmlimits")
