import re
from math import nan

import altair as alt
import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import pytest

from ctlib import report
from ctlib.report import figures, text
from ctlib.stats import Condition, Estimate

HOLDS, FAILS = Condition("x", Estimate(2, 1, 3), ">"), Condition("x", Estimate(2, 1, 3), "<")


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        text, "display", lambda data, raw, metadata: outputs.append(data | metadata)
    )
    with matplotlib.rc_context():
        report.use_style()
        yield outputs


@pytest.mark.parametrize(
    ("conditions", "words"),
    [
        ([HOLDS, FAILS], "**fails**"),
        (
            {"paper": [HOLDS], "calibrated": [HOLDS]},
            "**holds** by the paper's score and once calibrated",
        ),
        (
            {"paper": [HOLDS], "on dev": [FAILS]},
            "**holds** by the paper's score, but **fails** (on dev)",
        ),
    ],
)
def test_a_claim_gives_its_verdicts_in_words(conditions, words):
    assert report.Claim(15, "Text", conditions).words == words


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        (Condition("r", Estimate(-0.038, -0.076, -0.0002, 0.001), ">"), "so near the threshold"),
        (Condition("r", Estimate(0.5, -0.5, 1.5), ">"), "−0.500 to 1.500.* about 8 times"),
        (Condition("r", Estimate(0, -1, 1), ">"), "over 100 times"),
        (Condition("r", Estimate(nan), ">"), "too few"),
        (Condition("r", Estimate(2, 1, 3), ">", obstacle="No control."), "No control"),
    ],
)
def test_an_undecided_condition_gives_its_reason_even_in_a_failed_claim(shown, condition, reason):
    report.verdicts(report.Claim(9, "Text", [condition, FAILS], spec=".3f"))
    assert re.search(reason, shown[0]["text/html"])
    assert "−0.000" not in shown[0]["text/html"]
    assert shown[0]["claim"]["verdicts"] == {"": "fails"}


def test_a_table_formats_numbers_and_keeps_text_as_text(shown):
    row = {"<i>": "<b>", "n": 1200, "zero": -0.01, "gap": nan, "mean": Estimate(-1, -2, 0.04)}
    report.table(pd.DataFrame([row], ["<u>"]), "<s>")
    html = shown[0]["text/html"]
    assert not re.search("<[ibus]>", html)
    cells = re.sub("<.*?>", "", html).split()
    assert cells[-7:] == ["&lt;b&gt;", "1,200", "0.0", "–", "−1.0", "[−2.0,", "0.0]"]


def test_figures_in_the_style_can_be_read_on_a_phone(shown):
    drawn, axes = plt.subplots()
    report.intervals(axes, pd.DataFrame({"gold": [Estimate(70, 60, 80)]}, ["KP"]))
    report.baselines(axes, 70, 60, upright=True)
    report.legend(drawn)
    assert [one.get_text() for one in drawn.legends[0].texts] == ["gold", "string match", "chance"]
    report.figure(drawn, "A caption.", 'An "alt".', front=True)
    report.diagram([("One", "reads"), ("Two", "links")], "Stages.", back=(1, 0, "again"))
    for output in shown:
        assert 358 * float(re.search(r'data-text="(.*?)"', output["text/html"])[1]) > 9.5
    assert 'alt="An &quot;alt&quot;."' in shown[0]["front"]
    assert "front" not in shown[1]


def test_a_chart_is_an_output_that_jupyterlab_draws_itself(shown):
    chart = alt.Chart(pd.DataFrame({"x": [1, 2]})).mark_point().encode(x="x", tooltip="x")
    report.chart(chart, "A caption.", "Two points.")
    assert {figures.CHART, "image/png"} <= shown[0].keys()
    assert "text/html" not in shown[0]  # JupyterLab would prefer it.
    assert shown[1]["text/plain"] == "A caption."
