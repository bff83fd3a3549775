"""Ctrl-C, full disks, damaged files and control characters."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ctlib.cli import main
from ctlib.cli.output import print_table, print_text
from ctlib.errors import describe
from ctlib.files import atomic, read_json, unless_damaged, write_json

TYPED = "[Ana/subj] met [Ben/obj]. [She:Ana/subj] waved."
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and limits")


def script(setup, *arguments, **options):
    """Run the console script, after some lines of Python."""
    code = f"import ctlib.cli, os, signal, threading\n{setup}\nexit(ctlib.cli.main())"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=100, **options)


@posix
@pytest.mark.parametrize(
    "work",
    [
        "press()",
        "threading.Thread(target=threading.Event().wait).start(); press()",
        "threading.Timer(0.1, press).start(); hashlib.pbkdf2_hmac('sha1', b'', b'', 2**31 - 1)",
        "try: press()\n except KeyboardInterrupt: raise ImportError",
    ],
    ids=["python", "a thread that never ends", "compiled code", "turned into another error"],
)
def test_ctrl_c_ends_a_command_with_one_line(work):
    setup = (
        "import hashlib\n"
        "ctlib.cli.interrupts.GRACE = 0.2\n"
        "def press(): signal.raise_signal(signal.SIGINT)\n"
        f"def work(arguments):\n {work}\n"
        "ctlib.cli.explain._explain = work"
    )
    result = script(setup, "explain", TYPED)
    assert (result.returncode, result.stderr) == (130, "ctlib: interrupted\n")


@posix
def test_a_write_that_runs_out_of_room_names_the_file_and_keeps_the_old_one(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    result = script(limit, "explain", TYPED * 20, "--html", page)
    assert (result.returncode, result.stderr) == (1, f"ctlib: {page}: File too large\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with page.open("w") as out:
        result = script(limit, "explain", TYPED * 20, stdout=out)
    assert (result.returncode, result.stderr) == (1, "ctlib: standard output: File too large\n")


@pytest.mark.parametrize(
    "error",
    [
        OSError(errno.ENOSPC, "Error writing bytes to file"),
        Exception(f"Error while serializing: I/O error: full (os error {errno.ENOSPC})"),
    ],
)
def test_a_librarys_error_is_given_the_files_name(tmp_path, error):
    with pytest.raises(OSError) as caught, atomic(tmp_path / "scores"):
        raise error
    assert describe(caught.value) == f"{tmp_path / 'scores'}: {os.strerror(errno.ENOSPC)}"


def test_an_error_in_another_file_keeps_its_name(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"), atomic(tmp_path / "scores"):
        (tmp_path / "absent").read_text()


def test_a_truncated_file_is_named_and_left_to_compute_again(tmp_path):
    def read(path):
        return read_json(path, 1)

    path = tmp_path / "epoch.json"
    assert unless_damaged(read, path) is None
    write_json(path, 1, {"loss": 2})
    assert unless_damaged(read, path)["loss"] == 2
    os.truncate(path, 9)
    with pytest.warns(UserWarning, match=r"epoch\.json: damaged.*computing it again"):
        assert unless_damaged(read, path) is None


def test_a_truncated_cache_of_compiled_code_is_made_again(tmp_path, monkeypatch):
    from runpy import run_path

    from ctlib.centering.fast.batches import call

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    source = tmp_path / "doubling.py"
    source.write_text("import numba\n@numba.njit(cache=True)\ndef double(x): return 2 * x")
    assert run_path(source)["double"](1) == 2
    (index,) = Path(tmp_path).rglob("*.nbi")
    os.truncate(index, index.stat().st_size - 9)
    assert call(run_path(source)["double"], 4) == 8


def test_control_characters_are_spelt_out_wherever_they_are_printed(capsys):
    print_text("a\x1b[2J\nb\r")
    print_table([{"file": "c\n\x9b"}])
    assert capsys.readouterr().out.split() == [r"a\x1b[2J", r"b\r", "file", r"c\n\x9b"]
    assert main(["explain", "a\n\x07.conllu"]) == 1
    assert capsys.readouterr().err == "ctlib: a\\n\\x07.conllu: no such file or folder\n"
    with pytest.raises(SystemExit):
        main(["runs", "\x1b]0;title\x07"])
    assert r"\x1b]0;title\x07" in capsys.readouterr().err
