"""Kills a build before each of its file operations in turn.

Usage: interrupted_build.py swap|renames OUT ARGUMENT...

After each kill it prints which build OUT holds, and what is left after another has started.
"""

import json
import os
import shutil
import signal
import sys
from contextlib import suppress
from itertools import count
from pathlib import Path

import pandas  # noqa: F401 - Arrow imports it on first use; each child would do so again.

import llmlimits.building.build  # noqa: F401
from llmlimits.cli import main
from llmlimits.storage import replacement
from support import contents

EVENTS = {"open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "fcntl.flock", "ctypes.dlsym"}
mode, out, *arguments = sys.argv[1:]
folder = Path(out, arguments[0])


def build(seed, fatal_event=None):
    """Whether it ran to the end."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    events = count()

    def kill(event, details):
        is_ours = event in EVENTS and (event != "open" or out in str(details[0]))
        if is_ours and next(events) == fatal_event:
            os.kill(os.getpid(), signal.SIGKILL)

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.addaudithook(kill)
    main(["build", *arguments, "--seed", seed, "--out", out], standalone_mode=False)
    os._exit(0)


if mode == "renames":
    replacement._exchange = lambda first, second: False
whole = {seed: build(seed) and contents(folder) for seed in ("2", "1")}
saved = shutil.copytree(folder, f"{out}-saved")
for fatal_event in count():
    has_ended = build("2", fatal_event)
    found = [[seed for seed in whole if contents(folder) == whole[seed]]]
    with suppress(InterruptedError), replacement.replacing(folder):
        raise InterruptedError
    found += [[seed for seed in whole if contents(folder) == whole[seed]], os.listdir(out)]  # noqa: PTH208
    print(json.dumps(found), flush=True)
    if has_ended:
        break
    shutil.rmtree(folder)
    shutil.copytree(saved, folder)
