"""Downloads are tested against a server on loopback alone."""

import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from maskshap import InputError
from validation import datasets
from validation.datasets import Source, Unavailable, fetch

CONTENT = b"x,y\n1,2\n"
SOURCE = Source("table.csv", "", hashlib.sha256(CONTENT).hexdigest(), ("y",), "")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It serves `tmp_path`, and lists the paths asked for. The cache is `tmp_path / "cache"`."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(datasets, "HOST", f"http://127.0.0.1:{http.server_port}/")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("MASKSHAP_DATA", raising=False)
        yield asked
        http.shutdown()


def test_a_file_is_downloaded_once(server, tmp_path):
    (tmp_path / "table.csv").write_bytes(CONTENT)
    assert fetch(SOURCE) == fetch(SOURCE) == tmp_path / "cache" / "table.csv"
    assert fetch(SOURCE).read_bytes() == CONTENT
    assert server == ["/table.csv"]


def test_a_download_with_a_wrong_checksum_is_an_error_and_is_not_kept(server, tmp_path):
    (tmp_path / "table.csv").write_bytes(b"other")
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(SOURCE)
    assert list((tmp_path / "cache").iterdir()) == []


def test_a_given_file_with_a_wrong_checksum_is_an_error_and_is_left(server, tmp_path, monkeypatch):
    (tmp_path / "table.csv").write_bytes(b"other")
    monkeypatch.setenv("MASKSHAP_DATA", str(tmp_path))
    with pytest.raises(InputError, match="wrong checksum"):
        fetch(SOURCE)
    assert (tmp_path / "table.csv").read_bytes() == b"other"


def test_nothing_is_downloaded_if_a_folder_is_given(server, tmp_path, monkeypatch):
    monkeypatch.setenv("MASKSHAP_DATA", str(tmp_path))
    with pytest.raises(Unavailable, match=r"Save http.*table\.csv"):
        fetch(SOURCE)
    assert server == []


def test_a_file_that_the_server_lacks_is_unavailable(server):
    with pytest.raises(Unavailable, match="download failed"):
        fetch(SOURCE)


def test_offline_the_bundled_data_load_and_the_rest_say_how_to_get_them(server, monkeypatch):
    with socket.socket() as deaf:  # ours, and not listening
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setattr(datasets, "HOST", f"http://127.0.0.1:{deaf.getsockname()[1]}/")
        found, notes = datasets.load_all()
    assert list(found) == ["Diabetes", "Iris"]
    assert len(notes) == 4
    assert all("not run" in note and "MASKSHAP_DATA" in note for note in notes)


@pytest.mark.parametrize(
    ("name", "rows", "features", "has_classes"),
    [
        ("Tarragona", 834, 12, False),
        ("Cervical", 858, 32, True),
        ("Coimbra", 116, 9, True),
        ("USA Housing", 5000, 5, False),
    ],
)
def test_a_data_set_has_its_published_shape(data_file, name, rows, features, has_classes):
    data_file(datasets.SOURCES[name].file)
    data = datasets.load(name)
    assert (*data.X.shape, data.has_classes) == (rows, features, has_classes)
