"""Three ways to look at a chapter: run in this process, as a page, and in JupyterLab."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import warnings
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import matplotlib
import nbformat
import pytest

from ctlib.book.parameters import distribute, with_values
from ctlib.report import text
from ctlib.report.runs import Stop

ROOT = Path(__file__).parents[2]
BOOK = Path(os.environ.get("CTLIB_BOOK", ROOT / "_build/html")).resolve()
EXECUTED = Path(os.environ.get("CTLIB_EXECUTED", ROOT / "book")).resolve()


@dataclass
class Page:
    """What a chapter showed. Each output is its data and its metadata in one dictionary."""

    outputs: list[dict] = field(default_factory=list)
    variables: dict = field(default_factory=lambda: {"__name__": "__main__"})
    stopped: bool = False

    def all(self, kind):
        return [output[kind] for output in self.outputs if kind in output]

    @property
    def text(self):
        """Prose, tables and captions, on one line."""
        return " ".join(" ".join(self.all("text/plain")).split())

    @property
    def claims(self):
        return {claim["id"]: claim for claim in self.all("claim")}

    @property
    def verdicts(self):
        return {name: claim["verdicts"] for name, claim in self.claims.items()}

    @property
    def figures(self):
        return self.all("image/png")

    @property
    def missing(self):
        return {job for jobs in self.all("missing") for job in jobs}

    @property
    def finding(self):
        [finding] = self.all("finding")
        return " ".join(finding.split())


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Run a chapter with no kernel, on a file of `params` with some `changes`."""

    def execute(chapter, folder=tmp_path, scorers="scorers = []", params="smoke.yml", **changes):
        given = distribute(params and ROOT / "params" / params, ROOT)[chapter] | changes
        cells = with_values(ROOT / f"notebooks/{chapter}.ipynb", given).cells
        code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        page = Page()
        monkeypatch.setattr(
            text, "display", lambda data, raw, metadata: page.outputs.append(data | metadata)
        )
        with chdir(folder), matplotlib.rc_context(), warnings.catch_warnings(record=True) as warned:
            try:
                exec(code.replace("scorers = []", scorers), page.variables)
            except Stop:
                page.stopped = True
        assert changes.keys() <= page.variables["__annotations__"].keys()
        assert not [w.message for w in warned if not issubclass(w.category, DeprecationWarning)]
        assert not re.search(r"\bnan\b", page.text)
        return page

    return execute


@pytest.fixture(scope="session")
def built():
    """The outputs of a chapter in the built book."""

    def built(chapter):
        cells = nbformat.read(EXECUTED / f"{chapter}.ipynb", as_version=4).cells
        outputs = [output for cell in cells for output in cell.get("outputs", [])]
        return Page([{**output.data, **output.metadata} for output in outputs if "data" in output])

    return built


@pytest.fixture
def manuals_scorer():
    """The cell that the manual tells a reader to write."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / "book/manual/forking.md").read_text(), re.S)
    [cell] = [block for block in blocks if "scorers = [" in block]
    return cell


@contextmanager
def chromium():
    """Chromium, with every host name unresolvable, and three methods of ours."""
    from selenium import webdriver
    from selenium.webdriver.support.ui import WebDriverWait

    class Browser(webdriver.Chrome):
        def visit(self, page, width=390, theme="light"):
            """Open a page of the built book, such as "scaling", or else a Path or an address."""
            if isinstance(page, str) and "://" not in page:
                page = BOOK / f"book/{page}.html"
            screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
            self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
            scheme = {"name": "prefers-color-scheme", "value": theme}
            self.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [scheme]})
            self.get("about:blank")
            self.get_log("browser")
            self.get(page.as_uri() if isinstance(page, Path) else page)

        def wait_for(self, selector):
            """The elements that match, once there are any."""
            wait = WebDriverWait(self, 60, poll_frequency=0.1)
            return wait.until(lambda _: self.find_elements("css selector", selector))

        def tap(self, element):
            """Touch an element with a finger that does not move."""
            scroll = "arguments[0].scrollIntoView({block: 'center', behavior: 'instant'});"
            measure = "return arguments[0].getBoundingClientRect()"
            box = self.execute_script(scroll + measure, element)
            point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
            for kind, points in (("touchStart", [point]), ("touchEnd", [])):
                touch = {"type": kind, "touchPoints": points}
                self.execute_cdp_cmd("Input.dispatchTouchEvent", touch)

    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    assert program and driver, "put chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    flags = ["headless", "disable-gpu", "disable-dev-shm-usage", "disable-component-update"]
    flags += ["disable-background-networking", "hide-scrollbars"]  # As on a phone.
    flags += ["host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    with Browser(options, webdriver.ChromeService(driver)) as browser:
        yield browser


@contextmanager
def jupyterlab(notebooks, folder):
    """Serve copies of `notebooks` from `folder`. Yields a function from name to address."""
    for path in notebooks:
        shutil.copy(path, folder)
    settings = folder / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text(json.dumps({"windowingMode": "none"}))  # Draw the cells off screen too.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token = secrets.token_hex()
    command = [sys.executable, "-m", "jupyterlab", "--core-mode", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    homes = ("JUPYTERLAB_WORKSPACES_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR")
    own = {name: str(folder / name) for name in homes}
    own |= {"JUPYTERLAB_SETTINGS_DIR": str(folder / "settings"), "JUPYTER_TOKEN": token}
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | own, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any("is running at" in line for line in server.stderr)
            yield lambda name: f"http://127.0.0.1:{port}/doc/tree/{name}.ipynb?reset&token={token}"
        finally:
            server.terminate()
            with suppress(subprocess.TimeoutExpired):
                server.communicate(timeout=20)
            server.kill()


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with jupyterlab(EXECUTED.glob("*.ipynb"), tmp_path_factory.mktemp("lab")) as address:
        yield address


@pytest.fixture
def in_lab(tmp_path):
    """Serve a notebook of the test's own making, which JupyterLab does not trust."""
    with ExitStack() as stack:

        def in_lab(notebook):
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, tmp_path / "own.ipynb")
            return stack.enter_context(jupyterlab([], tmp_path))("own")

        yield in_lab
