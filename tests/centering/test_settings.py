"""Clauses, bridging and the further weights."""

import random
from dataclasses import replace

import numpy as np
import pytest

from ctlib import InputError, corpora
from ctlib.centering import METRICS, Recency, Settings, calibrated, centers, metrics, score
from ctlib.cli import main
from ctlib.document import Bridge, Layers, reorder
from ctlib.study import Study
from ctlib.viewer import explain

HOUSE = """\
# newdoc id = house
# global.Entity = GRP-etype-infstat
1 Ana PROPN 2 nsubj Discourse=joint:1|Entity=(1-person-new)
2 bought VERB 0 root _
3 a DET 4 det Entity=(2-place-new
4 house NOUN 2 obj Entity=2)
5 because SCONJ 7 mark Discourse=cause:2
6 it PRON 7 nsubj Entity=(2-place-giv:act)
7 pleased VERB 2 advcl _
8 Ben PROPN 7 obj Entity=(3-person-new)

1 Paint NOUN 2 nsubj Discourse=joint:3|Entity=(4-substance-new)
2 covered VERB 0 root _
3 the DET 4 det Bridge=2<5|Entity=(5-object-acc:inf
4 door NOUN 2 obj Entity=5)

1 Rain NOUN 2 nsubj Discourse=joint:4|Entity=(6-substance-new)
2 soaked VERB 0 root _
3 it PRON 2 obj Entity=(5-object-giv:act)
"""
ALL = Settings(candidates="include-singleton")


def conllu(text):
    def line(cells):
        if len(cells) != 6 or cells[0] == "#":
            return " ".join(cells)
        n, word, tag, head, relation, misc = cells
        return "\t".join([n, word, word, tag, "_", "_", head, relation, "_", misc])

    return "".join(line(row.split()) + "\n" for row in text.splitlines())


@pytest.fixture
def file(tmp_path):
    (tmp_path / "house.conllu").write_text(conllu(HOUSE))
    return tmp_path / "house.conllu"


@pytest.fixture
def house(file):
    return corpora.read(file)[0]


@pytest.fixture
def layered(draw):
    def layered(seed, sentences):
        document, rng = draw(seed, sentences), random.Random(seed)
        mentions = sorted({m for entity in document.entities for m in entity})
        clauses = tuple(word for word in range(len(document.words)) if rng.random() < 0.3)
        bridges = tuple(Bridge(m, rng.choice(document.entities)) for m in mentions[::3])
        statuses = tuple((m, rng.choice(["giv:act", "acc:inf", "new"])) for m in mentions)
        return replace(document, layers=Layers(clauses, bridges, statuses))

    return layered


def cf(document, **settings):
    return [[c.name for c in u.cf] for u in centers(document, None, ALL.replace(**settings))]


def cb(document, **settings):
    return [u.cb and u.cb.name for u in centers(document, None, ALL.replace(**settings))]


def test_a_document_keeps_the_layers_that_its_file_has(house):
    assert house.layers.clauses == (0, 4, 8, 12)
    assert [(house.text(m), kind) for m, kind in house.layers.types[:2]] == [
        ("Ana", "person"),
        ("a house", "place"),
    ]
    assert corpora.load("sample", "test")[0].layers == Layers()


def test_a_clause_is_an_utterance_of_its_sentence(house):
    assert cf(house, unit="clause")[:2] == [["Ana", "a house"], ["a house", "Ben"]]
    assert cb(house, unit="clause") == [None, "a house", None, "the door"]
    utterances = centers(house, None, ALL.replace(unit="clause"))
    assert [(u.number, u.sentence) for u in utterances] == [(0, 0), (1, 0), (2, 1), (3, 2)]
    assert cb(house, unit="clause", window=2) == [None, "a house", None, None]


def test_a_bridge_realises_its_entity_in_last_place(house):
    assert cb(house) == [None, None, "the door"]
    assert cb(house, realisation="indirect") == [None, "a house", "the door"]
    assert cf(house, realisation="indirect")[1] == ["Paint", "the door", "a house"]


def test_of_two_implied_entities_the_earlier_anaphors_ranks_higher(house):
    ana, _, ben, paint, door, _ = house.entities
    bridges = Bridge(paint[0], ben), Bridge(door[0], ana), Bridge(door[0], paint)
    both = replace(house, layers=Layers(bridges=bridges))
    assert cf(both, realisation="indirect")[1] == ["Paint", "the door", "Ben", "Ana"]


def test_the_further_weights(house):
    assert cf(house)[0] == ["a house", "Ana", "Ben"]
    assert cf(house, weight="linear")[0] == ["Ana", "a house", "Ben"]
    assert cf(house, weight="information")[1:] == [["the door", "Paint"], ["the door", "Rain"]]


def test_the_random_weight_follows_the_seed_and_is_even(house):
    first = [cf(house, weight="random", seed=seed)[1][0] for seed in range(200)]
    assert 80 < first.count("Paint") < 120
    assert first == [cf(house, weight="random", seed=seed)[1][0] for seed in range(200)]


@pytest.mark.parametrize("weight", ["linear", "information", "random"])
@pytest.mark.parametrize("order", [[2, 0, 1], [1, 2, 0]])
def test_a_reordering_carries_every_layer(house, weight, order):
    settings = ALL.replace(unit="clause", realisation="indirect", weight=weight)

    def by_sentence(document):
        utterances = centers(document, None, settings)
        return [[u.weights for u in utterances if u.sentence == i] for i in range(3)]

    assert by_sentence(reorder(house, order)) == [by_sentence(house)[i] for i in order]
    assert reorder(reorder(house, order), np.argsort(order).tolist()).layers == house.layers


def test_a_part_of_a_text_keeps_what_lies_in_it(house):
    assert cf(reorder(house, [1, 2]), realisation="indirect")[0] == ["Paint", "the door"]


SETTINGS = [
    Settings(unit="clause"),
    Settings(unit="clause", nulls="keep", window=4, weight="random"),
    Settings(unit="clause", realisation="indirect", recency=Recency(decay=0.5)),
    Settings(realisation="indirect", weight="information", aggregate="sum"),
    Settings(weight="linear", candidates="include-singleton"),
]


@pytest.mark.parametrize("settings", SETTINGS)
def test_the_kernel_equals_the_definition(layered, settings):
    documents = [layered(n, n) for n in (0, 1, 2, 4, 7, 15)]
    plain = {f"plain_{name}": getattr(metrics, name) for name in METRICS}
    for found in score(documents, None, settings.replace(permutations=70), metrics=plain).documents:
        assert [found.scores[m] for m in METRICS] == pytest.approx([found.scores[m] for m in plain])


def test_a_shuffle_moves_whole_sentences(house):
    settings = ALL.replace(unit="clause", realisation="indirect")
    others = [[0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]]
    real, *rest = (
        metrics.kp(centers(reorder(house, o), None, settings)) for o in [[0, 1, 2], *others]
    )
    expected = 50 + 50 * np.sign(real - np.array(rest)).mean()
    assert score([house], None, settings).scores["kp"] == pytest.approx(expected)
    [alone] = score([reorder(house, [0])], None, settings).documents
    assert (alone.utterances, alone.short_blocks, alone.scores["kp"]) == (2, 1, 50)


@pytest.mark.parametrize("settings", SETTINGS)
def test_calibration_agrees_with_the_plain_score_under_gold(layered, settings):
    documents = [layered(seed, 8) for seed in range(4)]
    fair = calibrated(documents, None, settings, copies=150).scores["kp"]
    assert fair == pytest.approx(score(documents, None, settings).scores["kp"], abs=7)


@pytest.mark.parametrize(
    "setting", [{"unit": "clause"}, {"realisation": "indirect"}, {"weight": "information"}], ids=str
)
def test_a_source_without_the_layer_refuses_the_setting_by_name(setting, tmp_path):
    [(name, value)] = setting.items()
    with pytest.raises(InputError, match=f"{name} {value} needs .* sample_"):
        score(corpora.load("sample", "test"), None, Settings(**setting))
    with pytest.raises(InputError, match=f"{name} {value} needs"):
        Study("sample", tmp_path).scores({"gold": "gold"}, Settings(**setting))


def test_only_a_new_setting_changes_the_signature():
    released = "weight:grammatical|aggregate:max|candidates:cluster-only|nulls:skip|window:none"
    assert Settings().signature == f"centering:1|{released}|permutations:1000|seed:0|recency:none"
    assert Settings(unit="clause").signature == f"{Settings().signature}|unit:clause"


def test_a_bridge_to_nowhere_is_left_out_with_a_warning(file):
    file.write_text(conllu(HOUSE.replace("Bridge=2<5", "Bridge=9<5,2<5:part")))
    with pytest.warns(UserWarning, match="house.conllu:14: left out the bridge '9<5'"):
        [house] = corpora.read(file)
    assert cb(house, realisation="indirect")[1] == "a house"


def test_the_viewer_and_the_commands_take_the_settings(house, file, capsys):
    settings = ALL.replace(unit="clause", realisation="indirect", weight="linear")
    [shown] = explain(house, None, settings).to_dict()["documents"]
    assert [row["start"] for row in shown["sentences"]] == [0, 4, 8, 12]
    assert "ranks the clause's entities" in explain(house, None, settings).to_html()
    flags = ["--unit", "clause", "--realisation", "indirect", "--weight", "linear"]
    assert main(["explain", str(file), *flags]) == main(["score", str(file), *flags]) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "Each row is a clause" in printed
    assert "|unit:clause|realisation:indirect" in printed


def test_a_study_scores_them_as_score_does(data, tmp_path):
    study, documents = Study("gum", tmp_path), corpora.load("gum", "test")
    settings = Settings(unit="clause", realisation="indirect", weight="information", window=10)
    for measure, scorer in {"plain": score, "calibrated": calibrated}.items():
        found = study.scores({"gold": "gold"}, settings, measure=measure)
        expected = scorer(documents, None, settings).scores
        assert dict(found[list(METRICS)].mean()) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize(
    ("unit", "pairs", "share"), [("sentence", 12182, 57.2), ("clause", 27171, 31.1)]
)
def test_gum_has_a_cb_as_often_as_was_counted_independently(gum, unit, pairs, share):
    utterances = [centers(document, None, ALL.replace(unit=unit)) for document in gum]
    steps = [u for own in utterances for u in [u for u in own if u.cf][1:]]
    assert round(100 * metrics.not_nocb(steps) / len(steps), 1) == share
    # That count's heads were the first words to hang outside their spans. It has 7 clauses more.
    assert len(steps) == pairs - 7 * (unit == "clause")


@pytest.fixture(scope="module")
def gum(data):
    return [document for split in corpora.SPLITS for document in corpora.load("gum", split)]
