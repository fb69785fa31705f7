"""Run every benchmark, or those that are named: `python -m benchmarks halfspace convex`."""

import os
import platform
import subprocess
import sys

NAMES = ("unseen", "halfspace", "convex", "monotone", "estimating", "error_bound", "measurements")
NAMES += ("layers", "minimize", "coverage", "running", "interfaces", "files", "measures")

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"there is no benchmark {name!r}: choose among {', '.join(NAMES)}")
    print(f"\n## {name}", flush=True)
    # A process each, so that one's memory and thread settings do not reach the next.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
