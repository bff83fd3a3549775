"""Ctrl-C, full disks, damaged files and control characters."""

import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ctlib.cli.output import print_text, table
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
        f"@ctlib.cli.app.command\ndef work():\n {work}\n"
    )
    result = script(setup, "work")
    assert (result.returncode, result.stderr) == (130, "ctlib: interrupted\n")


@posix
def test_a_write_that_runs_out_of_room_names_the_file_and_keeps_the_old_one(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    result = script(limit, "explain", TYPED * 20, "--html", page, "--force")
    assert (result.returncode, result.stderr) == (1, f"ctlib: {page}: File too large\n")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with page.open("w") as out:
        result = script(limit, "explain", TYPED * 20, stdout=out)
    assert (result.returncode, result.stderr) == (1, "ctlib: standard output: File too large\n")


def test_a_reader_that_leaves_early_is_no_failure_and_the_file_is_written(tmp_path, monkeypatch):
    monkeypatch.setenv("CTLIB_DATA", str(tmp_path))
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        result = script("", "score", TYPED, "--csv", tmp_path / "a.csv", stdout=pipe)
    assert result.returncode == 0
    assert result.stderr.endswith("a.csv\n")
    assert len((tmp_path / "a.csv").read_text().splitlines()) == 2


def test_a_librarys_error_is_given_the_files_name(tmp_path):
    with pytest.raises(OSError) as caught, atomic(tmp_path / "scores"):
        raise OSError(errno.ENOSPC, "Error writing bytes to file")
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


def test_markup_and_control_characters_stay_text(run, model, capsys):
    print_text("a\x1b[2J\nb\r")
    assert capsys.readouterr().out.split() == [r"a\x1b[2J", r"b\r"]
    assert table([{"file": "[red]c:smile:\n\x9b[/]"}]).split() == [
        "file",
        r"[red]c:smile:\n\x9b[/]",
    ]
    assert (
        run("explain 'a\n\x07.conllu'").err == "ctlib: a\\n\\x07.conllu: no such file or folder\n"
    )
    line = {"doc_key": "a\x1b\n", "sentences": [["We", "saw", "B\x1b", "and", "B\x1b"]]}
    out = run("predict in.jsonl", {"in.jsonl": json.dumps(line)}).out
    assert out.splitlines() == [r"a\x1b\n: 1 entities", r"   1  B\x1b | B\x1b"]


READERS = [
    "score {0}",
    "score {0} --json --csv out.csv",
    "explain {0}",
    "explain {0} --json --html out.html",
    "predict {0} --out out.conllu",
    "predict {0} --json --out out.jsonl",
    "copies {0} --out jobs.jsonl",
]


@posix
@pytest.mark.parametrize("line", READERS)
@pytest.mark.parametrize("suffix", ["txt", "brackets"])
def test_a_file_whose_name_is_not_utf8_is_read(run, model, line, suffix):
    name = os.fsdecode(b"caf\xe9." + suffix.encode())
    text = TYPED if suffix == "brackets" else "Ida met Omar. Omar called Lena. Lena paid Omar."
    assert run(line.format(name), {name: text}).status == 0


@posix
def test_an_output_and_a_missing_file_may_have_such_a_name(run):
    name = os.fsdecode(b"caf\xe9")
    assert [run(f"explain sample --html {name}.html").status for _ in range(2)] == [0, 0]
    assert run(f"score {name}.txt").err == "ctlib: caf\\udce9.txt: no such file or folder\n"


@pytest.mark.parametrize("line", [*READERS, "evaluate {0} {0}", "score {0} --predictions {0}"])
def test_half_a_character_in_json_is_read_as_the_replacement_character(run, model, line):
    def result(half):
        record = {"doc_key": half, "sentences": [["Ana", half]], "clusters": [[[0, 0], [1, 1]]]}
        return run(line.format("in.jsonl"), {"in.jsonl": json.dumps(record)})

    broken = result("\ud83d")
    assert (broken.status, broken.out) == (0, result("\ufffd").out)
