"""A user's systems and scorers get what ours get."""

import json
import os
import runpy
import shutil
from dataclasses import replace
from queue import SimpleQueue

import pandas as pd
import pytest

from ctlib import InputError, Mention, centering, corpora
from ctlib.centering import METRICS, Settings
from ctlib.evaluation import COUNTS, conll_f1
from ctlib.folders import study_folder
from ctlib.models.pretrained import local_checksum
from ctlib.predictions import Predictions
from ctlib.study import NAMED_RUNS, MissingRuns, Run, Scorer, Study, as_system
from ctlib.study.corpus import Corpus
from ctlib.study.store import Store
from ctlib.study.verifying import UNCHECKED, verify

TEST = corpora.load("sample", "test")
FIRST, LAST = TEST[0].id, TEST[-1].id


@pytest.fixture
def store(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "store")


@pytest.fixture
def study(store):
    return Study("sample", store, train=False)


def write(study, system, path, documents=TEST):
    found = study.predictions(system)
    corpora.write([replace(d, entities=found[d.id]) for d in documents], path)
    return path


def test_every_way_to_name_the_same_predictions_scores_alike(study, tiny, tmp_path, monkeypatch):
    monkeypatch.setitem(NAMED_RUNS, "weak", tiny())
    found = study.predictions(tiny())
    systems = {
        "run": tiny(),
        "settings": tiny().model_dump(),
        "id": study.id_of(tiny()),
        "name": "weak",
        "jsonlines": write(study, tiny(), tmp_path / "p.jsonl"),
        "conllu, as text": str(write(study, tiny(), tmp_path / "p.conllu")),
        "list": lambda ds: [[[[m.start, m.end] for m in e] for e in found[d.id]] for d in ds],
        "mapping": lambda _: found,
    }
    table = study.scores(systems).set_index("system")
    assert list(table.index.unique()) == list(systems)
    expected = table.loc["run", [*COUNTS, *METRICS]].to_numpy()
    for label, system in systems.items():
        assert (table.loc[label, [*COUNTS, *METRICS]].to_numpy() == expected).all()
        assert study.predictions(system) == found
    assert list(study.provenance(systems.values()).run) == [systems["id"]] * 4
    assert study.describe(systems["id"]) == tiny().describe()
    assert study.describe(systems["jsonlines"]) == "the predictions in p.jsonl"


def test_the_named_runs_are_published(tmp_path):
    assert all(as_system(name) is run for name, run in NAMED_RUNS.items())
    origin = Study(store=tmp_path, train=False).provenance(["strong", "weak", "gold"])
    assert origin["test F1"][0] > origin["test F1"][1]


def test_an_edited_file_of_predictions_is_scored_again(study, tmp_path):
    f1 = []
    for source in ("gold", "string-match"):
        table = study.scores({"mine": write(study, source, tmp_path / "p.jsonl")})
        f1.append(conll_f1(table[list(COUNTS)].sum().to_numpy()))
    assert f1[0] == pytest.approx(1)
    assert f1[1] < 0.9


@pytest.mark.parametrize(
    "system, message",
    [
        (lambda ds: [()] * (len(ds) - 1), f"3 documents, {FIRST} to {LAST}, but got those of 2"),
        (lambda ds: [()] * 4, f"3 documents, {FIRST} to {LAST}, but got those of 4"),
        (lambda ds: None, "not None"),
        (lambda ds: [[(0, 1)]] * 3, f"{FIRST}: expected a list of entities"),
        (lambda ds: [[[(0, 1, 2)]]] * 3, f"{FIRST}: expected a list of entities"),
        (lambda ds: [[[(0.0, 1.0)]]] * 3, f"{FIRST}: expected a list of entities"),
        (lambda ds: [(), (), [[(0, 999)]]], f".0, 999. is not a span of document {LAST}"),
        ("strnog", "not a file, one of gold, string-match, strong, frozen, weak"),
        ("absent.jsonl", "no such file"),
        (3, "a system is a Run"),
        ({"hiden": 3}, "did you mean 'hidden'"),
    ],
)
def test_a_bad_system_is_named_before_any_training(system, message, study):
    with pytest.raises(InputError, match=f"^system 'mine': .*{message}"):
        study.scores({"missing": Run(), "mine": system})


def test_a_file_that_lacks_a_document_or_a_run_on_other_files_is_refused(study, tmp_path):
    with pytest.raises(InputError, match=f"^system 'mine': .*p.jsonl: .*{LAST}"):
        study.scores({"mine": write(study, "gold", tmp_path / "p.jsonl", TEST[:-1])})
    with pytest.raises(InputError, match=r"^system 'mine': it ran on other files \(ontogum"):
        study.scores({"mine": Study(store=tmp_path).id_of("weak")})


def test_a_named_scorer_is_stored_for_every_checkpoint(study, store, tiny):
    calls = SimpleQueue()  # A list would be one of the scorer's inputs.

    def sizes(document, entities):
        calls.put(document.id)
        return {"entities": len(entities), "mentions": sum(map(len, entities))}

    def scores(scorer):
        before = calls.qsize()
        return study.scores({"run": tiny()}, epochs="all", scorers=[scorer]), calls.qsize() - before

    table, made = scores(Scorer(sizes, "sizes", 1))
    assert made == 4 * len(TEST)
    for row in table.itertuples():
        assert row.entities == len(study.predictions(tiny(), row.epoch)[row.document])
    again, made = scores(Scorer(sizes, "sizes", 1))
    assert (made, again.equals(table)) == (0, True)
    assert [scores(s)[1] for s in (Scorer(sizes, "sizes", 2), sizes, sizes)] == [4 * len(TEST)] * 3
    assert set(scores(Scorer(lambda _, entities: 7, "sizes", 1))[0].sizes) == {7}

    study.scores({"mine": lambda documents: [()] * len(documents)})
    faults = [fault for _, fault in verify(Store(store), ["sample"]) if fault]
    assert faults == [UNCHECKED] * 5


@pytest.mark.parametrize(
    "function, message",
    [
        (lambda d, e: "high", f"system 'g': {FIRST}: the scorer mine must give a number"),
        (lambda d, e: {"x": [1]}, f"system 'g': {FIRST}: the scorer mine must give a number"),
        (lambda d, e: {d.id: 1}, f"system 'g': {TEST[1].id}: a scorer gave"),
        (lambda d, e: {"kp": 1}, "'kp', but that name is taken"),
        (lambda d, e: {"epoch": 1}, "'epoch', but that name is taken"),
    ],
)
def test_a_bad_scorer_is_explained(function, message, study):
    with pytest.raises(InputError, match=message):
        study.scores({"g": "gold"}, scorers=[Scorer(function, "mine")])


def test_a_scorers_own_error_says_where_it_was(study):
    with pytest.raises(ZeroDivisionError) as caught:
        study.scores({"g": "gold"}, scorers=[Scorer(lambda d, e: 1 / 0, "mine")])
    assert caught.value.__notes__ == [
        f"The scorer mine was scoring {FIRST}.",
        "The system was 'g'.",
    ]


def test_without_training_the_missing_runs_are_priced_from_stored_ones(study, store, tiny):
    [path] = store.glob("runs/*/run.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"seconds": 600}))
    systems = {"stored": tiny(), "longer": tiny(epochs=8), "half": tiny(fraction=0.5)}
    with pytest.raises(MissingRuns) as caught:
        study.scores(systems)
    head, longer, half, _ = str(caught.value).splitlines()
    assert "2, in about 25 min" in head
    assert f"20 min  {study.id_of(tiny(epochs=8))}" in longer
    assert f"5 min  {study.id_of(tiny(fraction=0.5))}" in half
    assert len(list(store.glob("runs/*"))) == 1


def test_without_training_published_weights_are_missing(tmp_path):
    with pytest.raises(MissingRuns, match="Missing runs to train: 1"):
        Study(store=tmp_path, train=False).resolver("weak")


def test_settings_that_a_model_never_reads_name_no_new_run(study, tiny):
    same = tiny(layers=[3], window=64, overlap=8, encoder_learning_rate=0.1)
    assert study.scores({"run": same}).equals(study.scores({"run": tiny()}))


def test_an_open_study_follows_its_corpus_and_scores_gaps(tmp_path):
    path = tmp_path / "corpus" / "test.conllu"
    path.parent.mkdir()
    corpora.write(TEST, path)
    study, settings = Study(path.parent, tmp_path / "store"), Settings(permutations=20)
    before = study.scores({"gold": "gold"}, settings)

    def with_gap(d, m):  # A subject reaches over its verb, which would otherwise be its head.
        opens = m.start == m.end and m.start in d.sentence_starts
        return Mention(m.start, m.start + 2, (m.start + 1,)) if opens else m

    edited = [replace(d, entities=[[with_gap(d, m) for m in e] for e in d.entities]) for d in TEST]
    corpora.write(edited, path)
    after, documents = study.scores({"gold": "gold"}, settings), study.documents("test")
    assert any(m.gaps for d in documents for entity in d.entities for m in entity)
    assert conll_f1(after[list(COUNTS)].sum().to_numpy()) == pytest.approx(1)
    direct = centering.score(documents, settings=settings).to_frame()
    pd.testing.assert_frame_equal(after[list(METRICS)], direct[list(METRICS)], atol=1e-3)
    filled = [[[(m.start, m.end) for m in e] for e in d.entities] for d in documents]
    assert not after.salience.equals(study.scores({"f": lambda _: filled}, settings).salience)
    assert after.run[0] != before.run[0]
    assert study.predictions("gold") == {d.id: d.entities for d in documents}


@pytest.mark.parametrize("corpus", ["sample", "ontogum", "gum", "litbank"])
def test_no_named_corpus_has_gaps(corpus, request):
    if corpus != "sample":
        request.getfixturevalue("data")
    documents = corpora.load(corpus, "test")
    assert Predictions.of(documents, [d.entities for d in documents]).spans_suffice


def test_damaged_scores_and_tables_are_computed_again(study, store, tiny):
    expected = study.scores({"run": tiny()}), study.sizes()
    for path in [*store.glob("scores/c2f*/*"), *store.glob("tables/*")]:
        path.write_text("cut")
    with pytest.warns(UserWarning, match="computing it again"):
        found = study.scores({"run": tiny()}), study.sizes()
    assert all(a.equals(b) for a, b in zip(found, expected, strict=True))


def test_a_run_follows_the_weights_of_a_local_encoder(study, store, tiny, tmp_path):
    vectors = tmp_path / "vectors.txt"
    vectors.write_text("the 1 2")
    run = tiny(embedding="static", encoder=str(vectors))
    first = study.id_of(run)
    vectors.write_text("the 2 1 0")
    assert study.id_of(run) != first

    # The name that ctlib 0.2 gave it holds for as long as the file has the same content.
    parts = {"training": 1, **run.identity()}
    [source] = store.glob("runs/*")
    record = json.loads((source / "run.json").read_text()) | {"settings": run.model_dump()}
    del record["weights"]

    def named(parts):
        [source] = store.glob("runs/*")
        name = f"c2f-static-{Corpus('sample').key(parts)}"
        path = source.rename(source.with_name(name)) / "run.json"
        path.write_text(json.dumps(record | {"id": name}))
        return path

    path = named(parts | {"weights": [local_checksum(str(vectors))]})
    assert study.id_of(run) == path.parent.name
    vectors.write_text("the 0 0 1")
    assert study.missing([run])

    # That of 0.1 holds for as long as the file is older than the run.
    path = named(parts)
    assert study.scores({"run": run}).run[0] == path.parent.name
    os.utime(vectors, (0, path.stat().st_mtime + 1))
    assert study.missing([run])


def test_the_manuals_scorer_takes_ten_lines_and_is_stored(tmp_path, monkeypatch):
    page = (study_folder() / "book/manual/extending.md").read_text("utf-8")
    cell = page.split("```python\n")[1].partition("```")[0]
    assert len([line for line in cell.splitlines() if line]) <= 10
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cell.py").write_text(cell)
    names = runpy.run_path(str(tmp_path / "cell.py"))
    first, second, _, fourth = (Mention(word, word) for word in TEST[0].sentence_starts[:4])
    assert names["nearby"](TEST[0], [(first, second, fourth)]) == 50
    assert len(list(tmp_path.glob("store/scores/*/nearby-*"))) == 2
