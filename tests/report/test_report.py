from base64 import b64decode

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from ctlib import report
from ctlib.report import quoted, text
from ctlib.report.claims import overview
from ctlib.stats import Condition, Estimate
from ctlib.study import grid

MARKUP = '<i>a & "b"</i> *c* _d_ [e](f) `g` | $h$'


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        text, "display", lambda data, raw, metadata: outputs.append(data | metadata)
    )
    return outputs


def page(output):
    return BeautifulSoup(output["text/html"], "html.parser")


def texts(soup, tag):
    return [found.text.replace("\N{NO-BREAK SPACE}", " ") for found in soup(tag)]


def test_plain_text_survives_markdown():
    soup = BeautifulSoup(MarkdownIt().render(report.plain(f"# {MARKUP}\n\n- x")), "html.parser")
    assert [tag.name for tag in soup()] == ["p"]
    assert soup.p.text == f"# {MARKUP} - x"


def test_a_table_formats_numbers_and_keeps_text_as_text(shown):
    long = "word " * 30 + MARKUP
    frame = pd.DataFrame({"n": [12345], "x": [-0.26], "e": [Estimate(2, 1, 4)], "no": [np.nan]})
    report.table(frame.assign(**{MARKUP: long}), MARKUP)
    soup = page(shown[0])
    assert texts(soup, "td") == ["12,345", "−0.3", "2.0 [1.0, 4.0]", "–", long]
    assert texts(soup, "th") == ["n", "x", "e", "no", MARKUP]
    assert soup.figcaption.text == MARKUP


def test_a_figure_has_a_caption_and_alt_text(shown):
    drawn, axes = plt.subplots(figsize=(2, 1))
    report.intervals(axes, pd.DataFrame({"a": [Estimate(60, 55, 70)], "b": [Estimate(40)]}))
    report.baselines(axes, gold=80, string_match=65)
    assert [line.get_ydata()[0] for line in axes.lines] == [60, 40, 80, 65, 50]
    assert axes.collections[0].get_segments()[0][:, 1].tolist() == [55, 70]

    report.figure(drawn, "A caption", alt=MARKUP, name="dots")
    soup = page(shown[0])
    assert (soup.img["alt"], soup.figcaption.text) == (MARKUP, "A caption")
    assert b64decode(soup.img["src"].partition(",")[2]).startswith(b"\x89PNG")
    assert shown[0]["scrapbook"]["name"] == "dots"


def test_a_claim_reaches_the_overview(shown):
    holds, fails = (Condition(MARKUP, Estimate(x, x - 1, x + 1), ">") for x in (2, -2))
    report.claim(3, [holds, holds], MARKUP, whole_documents=[holds, fails])
    assert texts(page(shown[0]), "td")[0] == f"{MARKUP} > 0"
    soup = BeautifulSoup(overview([shown[0]["claim"] | {"page": "a.html"}]), "html.parser")
    assert f"Here: {MARKUP}." in texts(soup, "td")[0]
    assert texts(soup, "td")[1:] == ["✓ holds", ""]  # The second is no calibrated verdict.
    assert soup.a["href"] == "a.html#claim-3"


def test_each_part_of_a_claim_has_two_verdicts_and_says_what_would_decide_it(shown):
    found = {"reproduced": Estimate(8, 6, 10), "calibrated": Estimate(6, 4, 8)}

    def conditions(measure):
        return [Condition("gap", found[measure], ">", 5)]

    both = report.judge(2, conditions, list(found), "ours", part="b")
    one = report.judge(2, conditions, ["reproduced"], "ours", part="a")
    assert both == "**holds** by the paper's score, and **is undecided** once calibrated"
    assert one == "**holds** by the paper's score"
    assert "not below 4.0 or above 8.0. If the estimate is right, about 8 times" in str(shown[0])
    assert "not measured" in str(shown[1])


def test_provenance_hides_local_paths_and_sums_up_many_runs(shown, tmp_path):
    runs = pd.DataFrame({"id": list("abcdef"), "seed": range(6), "hardware": "CPU"})
    report.provenance({"store": str(tmp_path / "mine"), "weak": {"epochs": 2}}, runs)
    assert texts(page(shown[0]), "td")[:2] == ["…/mine", '{"epochs": 2}']
    assert texts(page(shown[1]), "td") == ["6 different values", "0 to 5", "CPU"]


def test_outside_a_notebook_an_output_is_printed_as_its_text(capsys):
    report.table(pd.DataFrame({"x": [0.26]}), "A caption")
    assert capsys.readouterr().out.split() == ["A", "caption", "x", "0.3"]


def test_wording_helpers():
    assert [report.listing("abc"[:n]) for n in range(4)] == ["none", "a", "a and b", "a, b and c"]
    assert [report.p_value(p) for p in (1e-5, 0.04, 1)] == ["< .001", "= .040", "= 1.000"]


def test_quoted_scores_are_copied_consistently():
    table = quoted.CHAI_TABLE_2
    f1 = table.xs("f1", axis="columns", level=1)
    assert np.allclose(f1[["muc", "bcub", "ceafe"]].mean(axis="columns"), f1.conll, atol=0.1)
    kp = quoted.JIANG_TABLE_3.loc["grammatical", "kp"].xs("cluster-only", level=1)
    assert quoted.CLAIMS[2][2] == f"KP {', '.join(map(str, kp))}"


def test_an_obstacle_leaves_a_claim_undecided_and_is_stated(shown):
    clear = Condition("gap", Estimate(2, 1, 3), ">")
    blocked = Condition("gap", Estimate(2, 1, 3), ">", obstacle="No run is good enough.")
    report.claim(4, [blocked], "2", [clear])

    assert shown[0]["claim"]["verdicts"] == ["undecided", "holds"]
    assert texts(page(shown[0]), "p") == ["No run is good enough."]
    assert report.outcome([blocked], [clear]).startswith("**is undecided** in windows, and **holds")
    assert report.outcome([clear], [clear]).startswith("**holds**, both")


def test_the_grid_is_described_from_its_runs(shown):
    runs = grid({"contextual": {"ffnn": 32}, "one-hot": {}}, [0.05, 1.0], [7], 3).values()
    report.grid(runs, 1200)
    ours = {row.th.text: row.td.text for row in page(shown[0]).tbody("tr")}

    assert (ours["Contextual"], ours["Static"]) == ("roberta-base, frozen", "none")
    assert ours["Feed-forward width"] == "32 and 128"
    assert ours["Training documents"] == "5% and 100% of 1,200"
    assert ours["Checkpoints"] == "12"
    assert "one seed" in report.resampled(runs)


def test_a_shared_legend_names_each_thing_once():
    drawn, panels = plt.subplots(1, 2, layout="constrained")
    for axes in panels:
        report.baselines(axes, 77, 63)
        axes.legend()
    report.legend(drawn)
    plt.close(drawn)

    assert [t.get_text() for t in drawn.legends[0].texts] == ["gold", "string match", "chance"]
    assert [axes.get_legend() for axes in panels] == [None, None]
