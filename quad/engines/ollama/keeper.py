"""Runs a command until standard input closes, which it does however the parent dies.

A script of its own: `python keeper.py COMMAND...`. It imports nothing from quad.
"""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

_GRACE_SECONDS = 3


def keep(command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    over = threading.Event()

    def watch_parent() -> None:
        os.read(0, 1)
        over.set()

    def watch_child() -> None:
        child.wait()
        over.set()

    signal.signal(signal.SIGTERM, lambda *_: over.set())
    for watch in (watch_parent, watch_child):
        threading.Thread(target=watch, daemon=True).start()
    over.wait()
    # The server runs each model in a process of its own, which must go too.
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], check=False)
    else:
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE_SECONDS)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    return child.wait()


if __name__ == "__main__":
    sys.exit(keep(sys.argv[1:]))
