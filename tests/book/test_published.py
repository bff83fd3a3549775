"""The built book's verdicts and estimates are those in `published.yml`."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

from ctlib.viewer.reading import AGAINST_RATERS

PINNED = yaml.safe_load(Path(__file__).with_name("published.yml").read_bytes())


def agrees(pinned, found):
    """To the printed digits, and for the ends to 3% of the interval, for Monte Carlo error."""
    numbers = [Decimal(word) for word in pinned.split()]
    value, low, high = map(float, numbers)
    rounding = 0.51 * 10.0 ** numbers[0].as_tuple().exponent
    ends = pytest.approx([low, high], abs=rounding + 0.03 * (high - low))
    return found[0] == pytest.approx(value, abs=rounding) and found[1:] == ends


def test_the_comparison_allows_for_rounding_and_little_more():
    assert agrees("3.78 3.37 4.20", [3.784, 3.39, 4.18])
    assert not agrees("3.78 3.37 4.20", [3.79, 3.37, 4.20])
    assert not agrees("3.78 3.37 4.20", [3.78, 3.30, 4.20])
    assert not agrees("3.78 3.37 4.20", [3.78, None, None])


@pytest.mark.browser
@pytest.mark.parametrize("chapter", PINNED)
def test_a_chapter_gives_the_published_verdicts_and_estimates(chapter, built):
    claims = built(chapter).claims
    assert claims.keys() == PINNED[chapter].keys()
    for name, measures in PINNED[chapter].items():
        assert claims[name]["verdicts"] == {m: own["verdict"] for m, own in measures.items()}, name
        for measure, own in measures.items():
            left = list(claims[name]["estimates"][measure])  # In any order, under any wording.
            for pinned in own["estimates"]:
                matches = [found for found in left if agrees(pinned, found)]
                assert matches, f"claim {name} {measure}: {pinned} is not among {left}"
                left.remove(matches[0])
            assert not left, f"claim {name} {measure} has further conditions"


def test_the_commands_and_the_manual_quote_the_published_correlations():
    claims = PINNED["ratings"]
    score, length, no_cb = (
        claims[name][way]["estimates"][0].split()[0]
        for name, way in [("P8a", "alone"), ("P7", ""), ("P9a", "alone")]
    )
    quoted = {key: re.findall(r"0\.\d+", text) for key, text in AGAINST_RATERS.items()}
    assert quoted == {"score": [score, length], "no_cb": [no_cb]}
    manual = " ".join((Path(__file__).parents[2] / "book/manual/texts.md").read_text().split())
    assert all(text in manual for text in AGAINST_RATERS.values())
