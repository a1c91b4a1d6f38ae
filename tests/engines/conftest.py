from contextlib import ExitStack, closing

import pytest

from quad.engines.ollama import locate
from quad.engines.ollama.private import free_port
from quad.engines.select import open_engine
from quad.engines.server import connection
from quad.engines.settings import EngineSettings
from tests.servers import MockServer, Notes, real_llama_server, real_ollama


@pytest.fixture(autouse=True)
def _own_servers_only(monkeypatch):
    """No test reaches a developer's own Ollama, or waits out the real pauses."""
    monkeypatch.setattr(locate, "PORT", free_port())
    monkeypatch.setattr(connection, "PAUSES", (0, 0, 0.02, 0.05, 0.1, 0.7))
    for name in ("OLLAMA_HOST", "QUAD_API_KEY", "QUAD_TIMEOUT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def serve(cleanup):
    return lambda *args, **options: cleanup.enter_context(closing(MockServer(*args, **options)))


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def connect(cleanup, notes):
    """Opens an engine on a mock server, or on the settings alone."""

    def opened(server=None, **settings):
        if server:
            engine = "ollama" if server.flavour == "ollama" else "openai"
            settings = {"engine": engine, "host": server.url} | settings
        return cleanup.enter_context(closing(open_engine(EngineSettings(**settings), notes)))

    return opened


@pytest.fixture(scope="session")
def ollama_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ollama")


@pytest.fixture(scope="session")
def ollama_url(ollama_folder):
    with real_ollama(ollama_folder) as url:
        yield url


@pytest.fixture(scope="module")
def llama_server_url(ollama_url, ollama_folder):
    with real_llama_server(ollama_folder) as url:
        yield url


@pytest.fixture
def cluster(cleanup):
    from tests.engines.clusters import Cluster

    return cleanup.enter_context(closing(Cluster()))
