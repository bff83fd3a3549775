"""Run what the README and the manual show, in a fork of the study and on the bundled sample."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import tomllib
from contextlib import chdir
from pathlib import Path

import dask
import pytest
import yaml
from dask_jobqueue.slurm import SLURMJob

from ctlib import corpora
from ctlib.book import fork
from ctlib.book.parameters import distribute
from ctlib.centering import Settings
from ctlib.cli import app, main
from ctlib.corpora import download
from ctlib.corpora.named import SAMPLE
from ctlib.study import Run, Study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("book/manual/*.md"))]
FENCE = re.compile(r"^```([\w{]*).*?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# In prose, a command needs an argument: `ctlib score` alone only names one.
IN_PROSE = re.compile(r"`((?:ctlib [a-z]+|make|papermill|pip|python)\s[^`]+)`")

# These are only parsed, by `parse`.
NOT_RUN = {
    r"make (cuda|cpu)": "installs another build of torch",
    r"make (env|book|lab)|pip install": "creates the environment",
    r"make (test|lint|check-book)": "CI itself runs these",
    r"ctlib sweep .*--(scheduler|slurm)": "needs a cluster",
    r"ctlib .*params/(jiang|chai)": "needs OntoNotes and GPUs",
    r"python benchmarks/": "needs other people's code, and an idle machine",
}
# Arguments that bring a command down to smoke size. One chapter stands for the whole book.
SMALL = {
    r"ctlib train": "--corpus sample --embedding one-hot --hidden 16",
    r"ctlib verify": "--corpus sample --store store",
    r"ctlib book -f": "embeddings",
    r"papermill": "-f params/smoke.yml",
}
ONTONOTES = "conll-2012/v4/data/{}/data/english/annotations/nw/wsj/00/wsj_0001.v4_gold_conll"


def shown(page):
    """The page's examples in order, as (language, text), with one example a shell command."""
    text = page.read_text("utf-8")
    for language, block in FENCE.findall(text):
        if language in ("sh", "bash", "console", ""):
            lines = block.replace("\\\n", "").splitlines()
            assert not re.search(r"(^|\s)#", block), "zsh takes a comment for an argument"
            yield from (("sh", line.strip()) for line in lines if line.strip())
        else:
            yield language, block
    for command in IN_PROSE.findall(FENCE.sub("", text)):
        yield "sh", " ".join(command.split())


def parse(command):
    """Check a command against the program that would run it."""
    match shlex.split(command):
        case ["ctlib", *arguments]:
            _, given, _ = app.parse_args(arguments, exit_on_error=False)
            params = given.kwargs.get("params")
            distribute(params and Path(params), Path())
        case ["make", *arguments]:
            plan = ["make", "--dry-run", "INSTALLER=conda", *arguments]
            subprocess.run(plan, cwd=ROOT, check=True, capture_output=True)
        case ["pip", "install", target]:
            project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
            assert target.partition("[")[0] == "."
            assert set(re.findall(r"\w+", target)) <= set(project["optional-dependencies"])
        case ["python", script, *_]:
            with pytest.MonkeyPatch.context() as patch:
                patch.syspath_prepend(ROOT / "benchmarks")
                runpy.run_path(str(ROOT / script))  # Its imports, but not its main.
        case _:
            pytest.fail(f"nothing here parses `{command}`")


class Reader:
    """Someone who types each command once, in a folder that has the files which the pages name."""

    def __init__(self, folder):
        self.folder, self.typed = fork(folder), set()
        shutil.copy(folder / "params/smoke.yml", folder / "mine.yml")
        shutil.copytree(SAMPLE, folder / "treebank")
        (folder / "essay.txt").write_text("Maria opened a bakery. She sells bread there.")
        (folder / "essays.csv").write_text("id,essay\n1,Maria baked. She sold it. She left.\n")
        (folder / "essays").mkdir()
        (folder / "essays/bakery.txt").write_text("Maria baked. She sold the bread. It was warm.")
        for name in ("gold.conll", "gold.conllu", "out.jsonl"):
            corpora.write(corpora.load("sample", "test"), folder / name)
        for split, name in (("train", "train"), ("dev", "development"), ("test", "test")):
            path = folder / ONTONOTES.format(name)
            path.parent.mkdir(parents=True)
            corpora.write(corpora.load("sample", split), folder / "part.conll")
            (folder / "part.conll").rename(path)
        systems = {"run": Run(embedding="one-hot", hidden=16, epochs=3)}
        self.run = Study("sample", folder / "store").scores(systems, Settings()).run[0]

    def type(self, line, capfd):
        if line in self.typed:
            return
        self.typed.add(line)
        # The steps of publishing are taken in the reader's own fork.
        with chdir(self.folder / "my-study" if line.startswith("git") else self.folder):
            for command in line.split(" && "):
                bare = re.sub(r"^(\w+=\S+ )+", "", command)
                if any(re.match(pattern, bare) for pattern in NOT_RUN):
                    parse(bare)
                else:
                    self._run(self._small(command), capfd)

    def _small(self, command):
        command = re.sub(r"\bontogum\b", "sample", command).replace(" RUN", f" {self.run}")
        more = (extra for pattern, extra in SMALL.items() if re.match(pattern, command))
        return " ".join([command, *more])

    def _run(self, command, capfd):
        match shlex.split(command):
            case ["cd", folder]:
                os.chdir(folder)
            case ["ctlib", *arguments, ">", file]:
                Path(file).write_text(self._ctlib(arguments, capfd))
            case ["ctlib", *arguments]:
                self._ctlib(arguments, capfd)
            case _:
                result = subprocess.run(["bash", "-ec", command], capture_output=True, text=True)
                assert result.returncode == 0, f"{command}\n{result.stderr}"

    def _ctlib(self, arguments, capfd):
        """In this process, which has loaded torch already."""
        capfd.readouterr()
        status = main(arguments)
        out, err = capfd.readouterr()
        assert status == 0, f"ctlib {shlex.join(arguments)}\n{err}"
        assert out or "--dry-run" in arguments
        return out


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    return Reader(tmp_path_factory.mktemp("manual"))


def check_yaml(text):
    """The block is Dask's configuration, or else a parameter file."""
    given = yaml.safe_load(text)
    if "jobqueue" not in given:
        Path("shown.yml").write_text(text)
        assert any(distribute(Path("shown.yml"), Path()).values())
        return
    slurm = given["jobqueue"]["slurm"]
    assert set(slurm) <= set(dask.config.get("jobqueue.slurm"))
    with dask.config.set({f"jobqueue.slurm.{name}": value for name, value in slurm.items()}):
        assert f"--cpus-per-task={slurm['cores']}" in SLURMJob(name="worker").job_script()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_what_a_page_shows_works(page, reader, request, monkeypatch, capfd):
    examples = list(shown(page))
    own_data = reader.folder / "data"
    # The shipped model fetches its encoder, and GAP has no sample. CI has both.
    if any(re.search(r"essay\.txt|load_gap|ctlib predict|analyse", text) for _, text in examples):
        shutil.copytree(
            request.getfixturevalue("data") / "gap", own_data / "gap", dirs_exist_ok=True
        )
    monkeypatch.setenv("CTLIB_DATA", str(own_data))
    monkeypatch.setattr(corpora, "load_gap", lambda split, load=corpora.load_gap: load(split)[:3])
    monkeypatch.setattr(download, "_download", lambda *_: pytest.fail("it needs a real corpus"))
    monkeypatch.chdir(reader.folder)
    for part in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.setenv(f"GIT_{part}", "reader")
    namespace = {}
    for language, text in examples:
        if language == "sh":
            reader.type(text, capfd)
        elif language == "python":
            exec(text, namespace)
        elif language == "yaml":
            check_yaml(text)
        else:
            assert language in ("text", "{eval")
    assert not (own_data / "gum").exists(), "a chapter fetched the real corpus"


def test_every_exemption_and_reduction_is_of_a_command_that_is_shown():
    lines = [text for page in PAGES for language, text in shown(page) if language == "sh"]
    commands = [command for line in lines for command in line.split(" && ")]
    for pattern in (*NOT_RUN, *SMALL):
        assert any(re.match(pattern, command) for command in commands), pattern


def test_the_table_lists_every_command():
    page = (ROOT / "book/manual/commands.md").read_text("utf-8")
    commands = [name for name in app if not name.startswith("-")]
    assert sorted(re.findall(r"^\| `(\w+)", page, re.MULTILINE)) == sorted(commands)
