"""quad's own cost as a run grows, on the tests' instant engine.

    python benchmarks/scale.py [UNITS ...]

Each run and each audit has a process of its own. Times are CPU seconds, start-up included.
"""

import json
import resource
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from tempfile import TemporaryDirectory

import quad

SIZES = (100, 1000)


def run(folder, units):
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from tests.fakes import ScriptedEngine, use_fakes

    engine = use_fakes(ScriptedEngine(effect=0.3))
    engine.requests = deque(maxlen=0)  # Kept, they would be the fake's growth and not quad's.
    return quad.run("housing", units=int(units), model="scripted", out=folder).summary.usage.calls


def audit(folder):
    report = quad.audit(folder)
    assert not report.findings, report.findings
    return report.checked


def measured(step, *arguments):
    """The step's result, its CPU seconds and its peak megabytes."""
    command = [sys.executable, __file__, f"--{step.__name__}", *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main(sizes):
    print("| Units | Model calls | Run, ms a call | Run, peak MB | Audit, s | Audit, peak MB |")
    print("| ---: " * 6 + "|")
    for units in sizes:
        with TemporaryDirectory() as folder:
            calls, seconds, memory = measured(run, folder, units)
            _, audit_seconds, audit_memory = measured(audit, folder)
        print(
            f"| {units:,} | {calls:,} | {1000 * seconds / calls:.2f} | {memory:.0f} "
            f"| {audit_seconds:.1f} | {audit_memory:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    words = sys.argv[1:]
    if words and (step := {"--run": run, "--audit": audit}.get(words[0])):
        result = step(*words[1:])
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(
            json.dumps(
                [result, time.process_time(), peak / (1e6 if sys.platform == "darwin" else 1e3)]
            )
        )
    else:
        main([int(word) for word in words] or SIZES)
