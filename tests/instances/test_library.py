"""Downloads, from a server of our own on loopback."""

import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lkgym import InputError
from lkgym.core.collection import Download, Public
from lkgym.instances import qap
from lkgym.instances.library import FetchError, data_folder, fetch

FILES = {"qaplib/a.dat": b"1\r\n2\r\n3\r\n", "qaplib/a.sln": b"1 6\n1\n", "qaplib/b.dat": b"1\n4\n5\n"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if (body := self.server.files.get(self.path.split("/", 2)[2])) is None:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body or b"cut short")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It replaces the table too, so that no test can reach a real address."""
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked = dict(FILES), []
        server.address = f"http://127.0.0.1:{server.server_port}"
        a, solution, b = (
            Download(file, hashlib.sha256(body).hexdigest(), f"{server.address}/pinned/{file}")
            for file, body in FILES.items()
        )
        table = {"a": Public("a", "", 6, 6, a, solution), "b": Public("b", "", 20, 20, b, None)}
        monkeypatch.setitem(vars(qap.COLLECTION), "public", table)
        monkeypatch.setenv("LKGYM_DATA", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def on_disk(folder):
    return {f"qaplib/{path.name}": path.read_bytes() for path in (folder / "qaplib").iterdir()}


def test_fetch_once(server, tmp_path):
    calls = []
    assert fetch("qaplib", progress=lambda *call: calls.append(call)) == (tmp_path / "qaplib", 3, 0)
    assert on_disk(tmp_path) == FILES
    assert calls == [(done, 3, file) for done, file in enumerate(FILES, 1)]
    assert fetch("qaplib") == (tmp_path / "qaplib", 0, 3)
    assert len(server.asked) == 3
    (tmp_path / "plain").touch()
    assert os.stat(tmp_path / "qaplib/a.dat").st_mode == os.stat(tmp_path / "plain").st_mode


def test_a_mirror_and_a_folder(server, tmp_path):
    fetch("qaplib", tmp_path / "mes données", mirror=f"{server.address}/mirror/")
    assert on_disk(tmp_path / "mes données") == FILES
    assert server.asked == [f"/mirror/{file}" for file in FILES]


@pytest.mark.parametrize(
    ("body", "message"), [(None, "404"), (b"other", "SHA-256"), (b"", "Could not download")]
)
def test_a_failure_leaves_no_bad_file_and_is_resumed(server, tmp_path, body, message):
    server.files["qaplib/b.dat"] = body
    with pytest.raises(FetchError, match=f"{message}.* 2 of 3 files are done"):
        fetch("qaplib", retries=0)
    assert set(on_disk(tmp_path)) == {"qaplib/a.dat", "qaplib/a.sln"}
    server.files = FILES
    assert fetch("qaplib").downloaded == 1


def test_a_changed_file_is_restored_and_backed_up(server, tmp_path):
    fetch("qaplib")
    (tmp_path / "qaplib/b.dat").write_bytes(b"mine")
    assert fetch("qaplib").downloaded == 1
    assert on_disk(tmp_path) == FILES | {"qaplib/b.dat~": b"mine"}


def test_a_wrong_library_or_folder(server, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'qaplib'"):
        fetch("qap")
    (tmp_path / "file").touch()
    with pytest.raises(FetchError, match="Could not write"):
        fetch("qaplib", tmp_path / "file")


def test_the_default_folder_is_a_cache(monkeypatch):
    monkeypatch.setenv("LKGYM_DATA", "")
    assert "lkgym" in data_folder().parts and data_folder().is_absolute()
