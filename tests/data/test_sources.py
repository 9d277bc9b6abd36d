"""Downloading, against a server of our own on the loopback address."""

import hashlib
import ssl
import threading
import urllib.request
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import nnfinance
from nnfinance.data import datasets, sources

FILES = {"a.csv": b"first made-up file" * 100, "b.csv": b"second made-up file" * 100}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        name = self.path.rpartition("/")[2]
        fault = self.server.fault if name == "b.csv" else None
        if fault == "missing":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(FILES[name])))
        self.end_headers()
        self.wfile.write({"cut off": FILES[name][:50], "wrong": FILES[name].upper()}.get(fault, FILES[name]))

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    pinned = [
        sources.Source(name, "owner/repo/commit", hashlib.sha256(body).hexdigest()) for name, body in FILES.items()
    ]
    monkeypatch.setattr(sources, "SOURCES", pinned)
    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.asked, httpd.fault = [], None
        monkeypatch.setenv("NNFINANCE_MIRROR", f"http://127.0.0.1:{httpd.server_port}/")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=httpd.serve_forever, args=[0.01]).start()
        yield httpd
        httpd.shutdown()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def filled(folder):
    folder.mkdir()
    for name, body in FILES.items():
        (folder / name).write_bytes(body)
    return folder


def test_only_download_touches_the_network_and_only_once(server):
    assert sources.locate(None, download=False) is None
    assert server.asked == []
    assert contents(sources.locate(None, download=True)) == FILES
    assert sources.locate(None, download=True) == sources.locate(None, download=False) == sources.cache_folder()
    assert server.asked == ["/owner/repo/commit/a.csv", "/owner/repo/commit/b.csv"]


@pytest.mark.parametrize(("fault", "cause"), [("cut off", "SHA-256"), ("wrong", "SHA-256"), ("missing", "404")])
def test_a_failed_download_leaves_no_partial_file_and_can_be_resumed(server, fault, cause):
    server.fault = fault
    with pytest.raises(ValueError, match=f"b.csv.*{cause}.*NNFINANCE_MIRROR"):
        sources.locate(None, download=True)
    assert contents(sources.cache_folder()) == {"a.csv": FILES["a.csv"]}
    with pytest.raises(ValueError, match=r"b\.csv is missing.*--download"):
        sources.locate(None, download=False)
    server.fault = None
    assert contents(sources.locate(None, download=True)) == FILES


def test_the_option_comes_before_the_variable_and_that_before_the_cache(server, tmp_path, monkeypatch):
    sources.locate(None, download=True)
    option, variable = filled(tmp_path / "option"), filled(tmp_path / "variable")
    monkeypatch.setenv("NNFINANCE_DATA", str(variable))
    assert (sources.locate(option, False), sources.locate(None, False)) == (option, variable)


def test_a_named_folder_with_a_bad_file_is_an_error_that_names_it(server, tmp_path):
    folder = filled(tmp_path / "data")
    (folder / "a.csv").unlink()
    (folder / "b.csv").write_bytes(b"edited")
    with pytest.raises(ValueError, match=r"a\.csv is missing.*b\.csv is damaged"):
        sources.locate(folder, download=False)


def test_a_certificate_that_fails_gets_its_own_remedy(tmp_path, monkeypatch):
    def distrust(*arguments, **options):
        raise urllib.error.URLError(ssl.SSLCertVerificationError(1, "[SSL: CERTIFICATE_VERIFY_FAILED] no issuer"))

    monkeypatch.setattr(urllib.request, "urlopen", distrust)
    with pytest.raises(ValueError, match=r"Install Certificates.command") as refusal:
        sources.fetch(sources.SOURCES[0], tmp_path)
    assert "try again" not in str(refusal.value)


@pytest.mark.parametrize(
    "ask",
    [
        partial(datasets.load, "set1"),
        partial(nnfinance.figure, "liu2011_fig04"),
        partial(nnfinance.table, "ma2021_table1"),
    ],
)
def test_python_downloads_only_when_it_is_asked_to(ask, caplog):
    ask()
    assert "download=True" in caplog.text
    with pytest.raises(ValueError, match="could not download"):  # the tests' mirror is an empty folder
        ask(download=True)
