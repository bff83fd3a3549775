"""What every command has: its flags, its help, and a quick start."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from ctlib.centering import Recency, Settings
from ctlib.cli import app
from ctlib.models import Run

RELEASED = json.loads(Path(__file__).with_name("released_flags.json").read_text())  # Of 0.1
COMMANDS = sorted({name.split()[0] for name in RELEASED})


@pytest.mark.parametrize("command", COMMANDS)
def test_every_released_flag_is_kept_with_its_choices(command):
    arguments = app[command].assemble_argument_collection()
    now = {name: argument for argument in arguments for name in argument.names}
    for name, choices in RELEASED.items():
        owner, flag = name.split(maxsplit=1)
        if owner == command and flag[0] == "-" and flag not in ("-h", "--help"):
            assert flag in now
            assert set(choices) <= set(now[flag].get_choices() or choices)


@pytest.mark.parametrize(
    ("command", "model", "prefix"),
    [("train", Run, "--"), ("score", Settings, "--"), ("score", Recency, "--recency.")],
)
def test_each_setting_gives_its_flag_and_its_help(run, monkeypatch, command, model, prefix):
    monkeypatch.setenv("COLUMNS", "400")
    result = run(f"{command} -h")
    assert result.status == 0
    for name, field in model.model_fields.items():
        if name != "recency":
            assert f"{prefix}{name.replace('_', '-')} " in result.out
            assert " ".join(field.description.split()) in result.out


def test_the_help_gives_a_default_of_zero_as_zero(run):
    assert "in training. [default: 0]" in " ".join(run("train --help").out.split())


def test_a_flag_may_have_several_values_or_none():
    line = "train --layers 1 8 12 --word-match --no-own-centers --link-bias -1.5 --ratio 1"
    _, given, _ = app.parse_args(line)
    expected = Run(layers=(1, 8, 12), word_match=True, own_centers=False, link_bias=-1.5, ratio=1)
    assert Run(**given.kwargs["settings"]) == expected


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("scor sample", "score"),
        ("score sample --wieght semantic", "--wieght"),
        ("score sample --nulls drop", "skip"),
        ("score sample --copies 0", "--copies"),
        ("train --epochs many", "--epochs"),
        ("evaluate sample", "RESPONSE"),
        ("sweep --workers 2 --slurm 2", "--slurm"),
        ("runs '\x1b]0;[red]title\x07'", r"\x1b]0;[red]title\x07"),
    ],
)
def test_a_mistaken_flag_gives_one_line(run, line, named):
    result = run(line)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert named in result.err


@pytest.mark.parametrize(
    ("arguments", "unneeded"),
    [
        (["--help"], {"numpy", "pydantic"}),
        (["explain", "[Ana/subj] left. [She:Ana/subj] ran."], {"numba", "pandas"}),
        (["score", "sample"], {"pandas"}),
    ],
)
def test_a_quick_command_loads_only_what_it_needs(arguments, unneeded):
    heavy = {"IPython", "matplotlib", "spacy", "torch", *unneeded}
    code = f"import sys, ctlib.cli; print(ctlib.cli.main(), {heavy} & set(sys.modules))"
    out = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True)
    assert out.endswith("0 set()\n")
    assert "\x1b" not in out
