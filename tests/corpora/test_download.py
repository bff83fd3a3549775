"""Downloads, from a server on this machine."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest

from ctlib import InputError
from ctlib.cli.inputs import Layout
from ctlib.corpora import checksum, download, ellipse, gap_checksum, load, load_ellipse, load_gap


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.failures -= 1
        if self.server.failures < 0:
            return super().do_GET()
        self.send_response(self.server.status)
        self.send_header("Retry-After", "7")
        return self.end_headers()


@pytest.fixture
def server(tmp_path, save, conllu, monkeypatch):
    """Serves a GUM of one document."""
    source = download.SOURCES["gum"]
    file = save(f"site/{source.repository}/{source.commit}/dep/a.conllu", conllu)
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    monkeypatch.setattr(download, "PINNED", save("gum.tsv", f"test\ta.conllu\t{digest}\n").parent)
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    waits = []
    monkeypatch.setattr("urllib3.util.retry.time.sleep", waits.append)
    handler = partial(Handler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setattr(download, "HOST", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        server.file, server.failures, server.waits = file, 0, waits
        yield server
        server.shutdown()


def unplug(server):
    server.shutdown()
    server.server_close()


def test_a_corpus_is_downloaded_once(server, tmp_path):
    documents = load("gum", "test")
    assert [document.id for document in documents] == ["visit"]
    assert (tmp_path / "data/gum/dep/a.conllu").read_bytes() == server.file.read_bytes()
    unplug(server)
    assert load("gum", "test") == documents


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_is_asked_again_when_it_says(server, status):
    server.failures, server.status = 2, status
    assert [document.id for document in load("gum", "test")] == ["visit"]
    assert server.waits == [7, 7]


def test_a_truncated_copy_is_named(server, save, conllu):
    save("data/gum/dep/a.conllu", conllu[:100])
    with pytest.raises(InputError, match=r"a\.conllu: .*cut short.*Delete it"):
        load("gum", "test")


def test_gap_is_downloaded_from_the_top_of_its_repository(server, tmp_path, save, gap):
    source = download.SOURCES["gap"]
    file = save(f"site/{source.repository}/{source.commit}/gap-validation.tsv", gap)
    save("gap.tsv", f"dev\t{file.name}\t{download.sha256(file)}\n")
    assert [example.document.id for example in load_gap("dev")] == ["own-1", "own-2"]
    assert (tmp_path / "data/gap" / file.name).read_text() == gap


def test_ellipse_is_downloaded_and_says_nothing_of_its_writers(server, tmp_path, save):
    source = download.SOURCES["ellipse"]
    file = save(f"site/{source.repository}/{source.commit}/essays.zip", "")
    header = f"text_id_kaggle,full_text,gender,prompt,{','.join(ellipse.MARKS)}"
    with ZipFile(file, "w") as archive:
        archive.writestr("essays.csv", f"{header}\n007,Ana sang. She left.,?,Songs,1,2.5,3,3,3,4,3")
    save("ellipse.tsv", f"test\t{file.name}\t{download.sha256(file)}\n")

    table = load_ellipse()
    assert (table.cohesion["007"], table.grammar["007"], "gender" in table) == (2.5, 4, False)
    found = Layout().collect(["ellipse"])
    assert (len(found.documents["007"].sentences), list(found.prose)) == (2, ["007"])
    with pytest.raises(InputError, match="only a test split"):
        load("ellipse", "train")


def test_a_corrupt_download_is_not_kept(server, tmp_path):
    server.file.write_text("Something else")
    with pytest.raises(InputError, match="wrong checksum"):
        load("gum", "test")
    assert not list(tmp_path.glob("data/gum/dep/*"))


def test_an_edited_copy_is_refused_and_left_alone(server, save):
    edited = save("data/gum/dep/a.conllu", "My edits")
    with pytest.raises(InputError, match="not the file of amir-zeldes/gum"):
        load("gum", "test")
    assert edited.read_text() == "My edits"


def test_offline_the_message_says_what_to_put_where(server, tmp_path):
    unplug(server)
    with pytest.raises(InputError, match="Copy the folder dep of") as caught:
        load("gum", "test")
    assert str(tmp_path / "data/gum/dep") in str(caught.value)


def test_named_checksums_need_no_files_and_never_change(tmp_path, monkeypatch):
    """Stored results are keyed by these."""
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path))
    assert checksum("ontogum").startswith("73b8b9f1859ce6b7")
    assert checksum("gum").startswith("3479fa885d62b436")
    assert gap_checksum().startswith("040611a13d5828fe")
    assert not list(tmp_path.iterdir())
