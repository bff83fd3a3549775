import pytest

from ctlib import InputError, corpora
from ctlib.evaluation import COUNTS, GAP_COUNTS, conll_f1
from ctlib.folds import Folds
from ctlib.study import Study, Variants

SETTINGS = {"embedding": "one-hot", "hidden": 16, "learning_rate": 0.02, "epochs": 6}
GAP = """\
ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref
one\tAna met Eva. She left.\tShe\t13\tAna\t0\tTRUE\tEva\t8\tFALSE
two\tBen met Tom. He left.\tHe\t13\tBen\t0\tFALSE\tTom\t8\tTRUE
"""


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"models": ["s2e", "c2f"]}, "'c2f' is not"),
        ({"models": ["s2e", "s2e"]}, "at least two"),
        ({"seeds": [1, 1]}, "different numbers"),
        ({"seeds": [0, -1]}, "seed must be at least 0"),
        ({"controls": ["random"]}, "'random' is not"),
        ({"control_seeds": 0}, "at least 1"),
        ({"settings": {"seed": 1}}, "cannot share a setting for seed"),
        ({"settings": {"threshold": 1.5}}, "threshold must be"),
        ({"settings": {"heads": 7}}, "heads must divide"),
    ],
)
def test_a_bad_design_is_refused(changes, message, tmp_path):
    design = {"settings": {}, "models": ["s2e", "s2e+se_ct"], "seeds": [0]} | changes
    with pytest.raises(InputError, match=message):
        Variants(Study("sample", tmp_path), **design)


def test_each_table_counts_what_the_saved_resolver_predicts(tmp_path, monkeypatch):
    (tmp_path / "gap.tsv").write_text(GAP)
    monkeypatch.setattr(corpora, "load_gap", lambda _: corpora.read_gap(tmp_path / "gap.tsv"))
    study = Study("sample", tmp_path)
    design = Variants(study, SETTINGS | {"link_bias": 5}, ["s2e", "s2e+se"], [0])

    counts = design.counts()
    f1 = conll_f1(counts.groupby("variant")[list(COUNTS)].sum())
    assert f1.min() > 0
    assert 100 * f1 == pytest.approx(study.provenance(design.runs.values())["test F1"].tolist())
    assert design.transfer_counts("sample").equals(counts)
    key = COUNTS[1]
    assert 0 < design.counts(pronouns=True)[key].sum() < counts[key].sum()

    gap = design.gap_counts()[list(GAP_COUNTS)].to_numpy().reshape(2, 2, 2, 3)
    # Each example has one true name, found or missed, under its pronoun's gender.
    assert (gap[..., 0] + gap[..., 2]).tolist() == [[[0, 1], [1, 0]]] * 2
    assert design.lengths("gap").tolist() == [2, 2]


def test_on_folds_the_tests_are_pooled_and_another_corpus_has_a_seed_for_each(
    tmp_path, monkeypatch
):
    for fold, splits in enumerate([("train", "dev", "test"), ("train", "test", "dev")]):
        (tmp_path / f"fold{fold}").mkdir()
        for name, split in zip(("train", "dev", "test"), splits, strict=True):
            corpora.write(corpora.load("sample", split), tmp_path / f"fold{fold}/{name}.jsonl")
    monkeypatch.setattr("ctlib.folds.FOLDS", [str(tmp_path / f"fold{n}") for n in range(2)])
    design = Variants(Folds(store=tmp_path, reread=False), SETTINGS, ["s2e", "s2e+se"], [1])

    counts = design.counts().query("variant == 's2e'")
    tested = [[d.id for d in corpora.load("sample", split)] for split in ("test", "dev")]
    assert counts.groupby("fold").document.agg(list).tolist() == tested
    assert set(counts.seed) == {1}
    assert design.dev_scores().shape == (2, 2)

    far = design.transfer_counts("sample").query("variant == 's2e'").set_index("seed")
    assert set(far.index) == {2, 3}
    assert (far.loc[[2], list(COUNTS)].values == counts.query("fold == 0")[list(COUNTS)]).all(
        axis=None
    )
