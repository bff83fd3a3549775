"""The chapters that put the theory to writers and readers."""

import numpy as np
import pandas as pd
import pytest

from ctlib import InputError, centering, corpora


@pytest.fixture
def treebank(data, tmp_path):
    """Ten of GUM's documents."""
    files = sorted(data.glob("gum/dep/GUM_[bf]i*.conllu"))[::4]
    for split, own in {"train": files[:2], "dev": files[2:4], "test": files[4:10]}.items():
        (tmp_path / "gum" / split).mkdir(parents=True)
        for file in own:
            (tmp_path / "gum" / split / file.name).write_bytes(file.read_bytes())
    return str(tmp_path / "gum")


def test_the_rates_are_those_of_the_theory_and_test_chooses_nothing(execute, treebank):
    page = execute("which_centering", treebank=treebank, unit="clause", ranking="linear")
    own = page.variables
    assert len(own["tables"]) == 20
    assert list(page.claims) == ["P1a", "P1b", "P2", "P3", "P4a", "P4b"]

    settings = centering.Settings(candidates="include-singleton", unit="clause", weight="linear")
    for weight, column in {"linear": "rule", "random": "rule, random"}.items():
        scores = centering.score(corpora.read(treebank), None, settings.replace(weight=weight))
        rule = scores.to_dict()["pronoun_rule"]
        assert own["ours"][column].value == pytest.approx(100 * rule["holds"] / rule["applies"])
    assert own["ours"]["Cb"] == own["ours"]["Cb, random"]

    seen = [text for split in ("train", "dev") for text in corpora.load(treebank, split)]
    best = settings.replace(**dict(zip(own["SETTING"], own["best"], strict=True)), window=5)
    highest = own["chosen_on"].drop("random", level="weight").max()
    assert centering.score(seen, None, best).scores["kp"] == pytest.approx(highest, abs=0.01)
    assert own["example"]["sentence, direct"] == "none"
    assert own["example"]["clause, indirect"] == "a house, a house"


def test_a_treebank_without_layers_gets_the_settings_that_it_can_have(execute):
    page = execute("which_centering", treebank="sample", metric="not_nocb")
    assert len(page.variables["tables"]) == 4
    assert "P1b" not in page.claims
    assert page.claims["P4b"]["estimates"][""][0][0] == 0  # As the exercise says.
    with pytest.raises(InputError, match=r"cannot be clause, direct, grammatical. This treebank"):
        execute("which_centering", treebank="sample", metric="not_nocb", unit="clause")


def test_the_rows_rank_without_pronouns_and_a_planted_effect_is_found(execute, treebank):
    own = execute("pronouns", treebank=treebank, simulations=3).variables
    story = corpora.from_brackets("""
        [Ana/subj] met [him:Ben/obj]. [Ben/subj] thanked [her:Ana/obj] for [[her:Ana] help].
    """)
    rows = pd.DataFrame(own["rows_of"](story))
    columns = ["pronoun", "subject", "again", "was_pronoun", "cb", "cb_grammatical"]
    assert sorted(rows[columns].astype(int).to_numpy().tolist()) == [
        [0, 0, 0, 1, 0, 1],
        [1, 1, 0, 0, 1, 0],
        [1, 1, 1, 0, 1, 0],
    ]

    rows = own["mentions"]()
    table = pd.crosstab(rows.cb, rows.pronoun).to_numpy()
    crude = table[0, 0] * table[1, 1] / (table[0, 1] * table[1, 0])
    assert own["ratios"]["cb", "With no other term"].value == pytest.approx(crude)

    ratios, plain = [], own["odds_ratios"]
    own["odds_ratios"] = lambda *given: ratios.append(plain(*given)) or ratios[-1]
    own["simulations"] = 12
    own["detected"]()
    means = np.log([one.value["cb"] for one in ratios]).reshape(6, -1).mean(axis=1)
    assert means[[0, -1]] == pytest.approx(np.log([1, 2]), abs=0.3)
