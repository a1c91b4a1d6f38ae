"""An Ollama server of quad's own, on loopback, that lives no longer than quad does."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from quad.engines.server.connection import Connection
from quad.errors import SetupError

_START_SECONDS = 90
_KEEPER = Path(__file__).with_name("keeper.py")


class PrivateServer:
    def __init__(self, program: str) -> None:
        self.url = httpx.URL(f"http://127.0.0.1:{free_port()}")
        environment = {
            "OLLAMA_NUM_PARALLEL": str(_slots()),
            **os.environ,
            "OLLAMA_HOST": str(self.url),
            "OLLAMA_NO_CLOUD": "1",
            # Pruning would delete another server's unfinished downloads.
            "OLLAMA_NOPRUNE": "1",
            # With several slots this kills the model's process.
            "OLLAMA_MULTIUSER_CACHE": "0",
        }
        with tempfile.TemporaryFile() as log:
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", str(_KEEPER), program, "serve"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=environment,
                start_new_session=True,
            )
            if not self._comes_up():
                self.stop()
                log.seek(0)
                last = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise SetupError(
                    f"`ollama serve` did not start ({last[:200] or 'it printed nothing'}). "
                    "Start it yourself, or use --engine embedded."
                )

    @property
    def threads(self) -> int | None:
        """The cores this process is confined to, as under SLURM. Ollama does not look."""
        if sys.platform == "linux" and len(os.sched_getaffinity(0)) < (os.cpu_count() or 0):
            return len(os.sched_getaffinity(0))
        return None

    def _comes_up(self) -> bool:
        connection = Connection(self.url, named=False)
        deadline = time.monotonic() + _START_SECONDS
        try:
            while self._keeper.poll() is None and time.monotonic() < deadline:
                if connection.peek("api/version"):
                    return True
                time.sleep(0.05)
            return False
        finally:
            connection.close()

    def stop(self) -> None:
        assert self._keeper.stdin is not None
        self._keeper.stdin.close()
        self._keeper.wait()


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def _slots() -> int:
    """Each slot reserves a whole context's cache, about 1 GiB for an 8B model."""
    if sys.platform == "win32":
        return 2
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return 4 if memory >= 20 * 2**30 else 2
