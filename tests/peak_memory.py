"""Runs small_shards.py in a child, then prints the child's peak resident memory in bytes.

The test process cannot do this itself: on Linux a child starts with its parent's peak.
"""

import resource
import subprocess
import sys
from pathlib import Path

subprocess.run(
    [sys.executable, Path(__file__).with_name("small_shards.py"), *sys.argv[1:]], check=True
)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
