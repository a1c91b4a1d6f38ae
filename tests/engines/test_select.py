"""Which engine is chosen, which host it may reach, and the private server's life."""

import subprocess
import sys

import httpx
import psutil
import pytest

from quad.engines.ollama import locate
from quad.engines.ollama.private import free_port
from quad.engines.select import default_model
from quad.engines.server.address import is_loopback, parse_address
from quad.errors import InputError, SetupError
from tests.servers import program, until


@pytest.fixture
def no_ollama(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def empty_ollama(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path / "models"))
    return program("ollama")


@pytest.mark.parametrize(
    ("text", "url", "loopback"),
    [
        ("localhost", "http://localhost:7", True),
        (":81", "http://127.0.0.1:81", True),
        ("0.0.0.0", "http://127.0.0.1:7", True),
        ("[::]:81", "http://[::1]:81", True),
        ("box.invalid:80", "http://box.invalid", False),
        (" https://box.invalid/ollama ", "https://box.invalid/ollama", False),
        ("127.0.0.1.invalid", "http://127.0.0.1.invalid:7", False),
        ("http://localhost@box.invalid", "http://localhost@box.invalid", False),
    ],
)
def test_addresses_are_read_as_ollama_reads_them(text, url, loopback):
    parsed = parse_address(text, default_port=7)
    assert (str(parsed), is_loopback(parsed)) == (url, loopback)


@pytest.mark.parametrize("text", ["ftp://box", "box:port", "box:99999", "http://", ""])
def test_a_bad_address_is_refused(text):
    with pytest.raises(InputError, match="not a server address"):
        parse_address(text)


@pytest.mark.parametrize(
    "settings",
    [{"engine": "gpt"}, {"engine": "openai"}, {"engine": "embedded", "host": "x"}, {"context": 0}],
)
def test_settings_that_make_no_sense_are_refused(connect, settings):
    with pytest.raises(InputError):
        connect(**settings)


def test_a_running_local_server_is_used_but_gets_no_key(serve, connect, monkeypatch):
    server = serve()
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.port}")
    monkeypatch.setenv("QUAD_API_KEY", "made-up")
    assert default_model(connect()) == "llama3.1:8b"
    assert {headers["authorization"] for _, _, headers in server.seen} == {None}
    server.seen.clear()
    assert connect(host=server.url).name == "ollama"
    assert {headers["authorization"] for _, _, headers in server.seen} == {"Bearer made-up"}


@pytest.mark.parametrize(("value", "note"), [("box.invalid", "--host"), ("box:port", "address")])
def test_a_remote_or_broken_ollama_host_is_ignored_aloud(monkeypatch, notes, value, note):
    monkeypatch.setenv("OLLAMA_HOST", value)
    assert locate.local_address(notes) == f"http://127.0.0.1:{locate.PORT}"
    assert note in notes.notes[0]


def test_with_no_ollama_the_embedded_engine_is_the_default_only(connect, no_ollama):
    engine = connect()
    assert engine.name == "embedded"
    assert "/" in default_model(engine)
    with pytest.raises(SetupError, match="no `ollama` program"):
        connect(engine="ollama")
    with pytest.raises(SetupError, match="Nothing answers"):
        connect(host=f"127.0.0.1:{free_port()}")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_a_server_that_cannot_start_is_reported(connect, no_ollama, tmp_path):
    (tmp_path / "ollama").write_text("#!/bin/sh\necho no permission >&2\nexit 1\n")
    (tmp_path / "ollama").chmod(0o755)
    with pytest.raises(SetupError, match=r"did not start \(no permission\)"):
        connect()


def test_a_private_server_has_no_cloud_and_stops_on_close(connect, empty_ollama):
    engine = connect()
    url = engine.connection.url
    assert url.host == "127.0.0.1"
    assert engine.connection.call("api/status")["cloud"]["disabled"]
    engine.close()
    with pytest.raises(httpx.ConnectError):
        httpx.get(url, trust_env=False)


def test_a_private_server_stops_when_quad_is_killed(empty_ollama):
    code = (
        "import sys; from quad.engines.ollama.private import PrivateServer\n"
        "server = PrivateServer(sys.argv[1]); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, empty_ollama], **pipes) as quad:
        quad.stdout.readline()
        children = psutil.Process(quad.pid).children(recursive=True)
        assert "ollama" in [each.name() for each in children]
        quad.kill()

    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    until(lambda: all(map(gone, children)))
