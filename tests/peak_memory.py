"""Runs the command in a child, then prints the child's peak resident memory in bytes.

The test process cannot do this itself: on Linux a child starts with its parent's peak.
"""

import resource
import subprocess
import sys

subprocess.run([sys.executable, "-m", "llmlimits", *sys.argv[1:]], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else peak * 1024)
