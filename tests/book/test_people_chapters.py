"""The chapters that put the theory to writers and readers."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from ctlib import InputError, centering, corpora, essays, models, stats
from ctlib.study.store import read_table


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


@pytest.fixture
def readings(data, monkeypatch):
    """String match stands in for the resolver. Each batch that it reads is listed."""
    if not (data / "ellipse").is_dir():
        pytest.skip("ELLIPSE is not in $CTLIB_DATA")
    batches = []

    def predict(texts):
        batches.append(texts)
        return models.string_match(texts)

    def early_commas(model, text):
        return -float(sum(place for place, word in enumerate(text.words) if word == ","))

    monkeypatch.setattr(models, "load_resolver", lambda folder: SimpleNamespace(predict=predict))
    monkeypatch.setattr("ctlib.study.rivals.log_probability", early_commas)
    monkeypatch.setattr(stats, "estimates", partial(stats.estimates, resamples=40))
    return batches


def test_the_essays_get_the_commands_scores_and_no_mark_is_stored(execute, readings, tmp_path):
    page = execute("ratings", first=24, copies=2)
    own = page.variables
    assert list(page.claims) == ["P7", "P8a", "P8b", "P9a", "P9b", "P9c"]
    table = own["measures"].join(own["essays"]())
    scored = essays.score(table.text[:4], models.string_match, copies=2).to_frame()
    for ours, theirs in {"Calibrated score": "calibrated_kp", "Plain score": "plain_kp"}.items():
        assert table[ours][:4].tolist() == pytest.approx(scored[theirs].tolist())
    assert table["No Cb"][:4].tolist() == pytest.approx(
        list(scored.breaks_no_cb / scored.sentences)
    )

    ranks = table[["cohesion", "No Cb", "Words", "grammar"]].rank()
    rho = own["rho"].loc["No Cb"]
    assert rho["alone"].value == pytest.approx(ranks.cohesion.corr(ranks["No Cb"]))
    fit = sm.OLS(ranks.cohesion, sm.add_constant(ranks.drop(columns="cohesion"))).fit()
    t = fit.tvalues["No Cb"]
    assert rho["after grammar"].value == pytest.approx(t / np.sqrt(t**2 + fit.df_resid))

    for path in tmp_path.glob("store/tables/*"):
        assert not {"text", "cohesion", "grammar"} & set(read_table(path)[0])
    assert len(readings) == 3
    execute("ratings", first=24, copies=3, language_model="", weight="linear")
    assert len(readings) == 4  # Only the new copy was read.


@pytest.mark.parametrize("change", [{"mark": "grammar"}, {"copies": 0}, {"saved_model": "absent"}])
def test_a_wrong_parameter_is_refused_before_any_essay_is_read(execute, readings, change):
    with pytest.raises(InputError, match=next(iter(change))):
        execute("ratings", **change)
    assert not readings
