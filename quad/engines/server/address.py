"""Reading a server's address as people write it."""

from ipaddress import ip_address

import httpx

from quad.errors import InputError


def parse_address(text: str, default_port: int | None = None) -> httpx.URL:
    """A bare host gets `default_port`; with a scheme it gets that scheme's, as in Ollama."""
    text = text.strip().strip("\"'")
    bare = "://" not in text
    try:
        url = httpx.URL(
            f"http://{'127.0.0.1' if text.startswith(':') else ''}{text}" if bare else text
        )
    except (httpx.InvalidURL, ValueError):
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 1) < 65536:
        raise InputError(f"{text!r} is not a server address. Write it as http://HOST:PORT.")
    if bare and url.port is None and not text.rstrip("/").endswith(":80"):
        url = url.copy_with(port=default_port)
    # A server binds to these to listen everywhere; a client finds it on loopback.
    return url.copy_with(host={"0.0.0.0": "127.0.0.1", "::": "::1"}.get(url.host, url.host))


def is_loopback(url: httpx.URL) -> bool:
    try:
        return ip_address(url.host).is_loopback
    except ValueError:
        return url.host == "localhost"


def shown(url: httpx.URL) -> str:
    """The address without a user name or password."""
    return str(url.copy_with(userinfo=b"")).rstrip("/")
