"""The chapters "Scaling" and "Embeddings", executed for real on the bundled sample."""

import pytest

CLAIMS = {"scaling": ["3", "4"], "embeddings": ["5", "6a", "6b", "7", "8"]}


def alone(chapter):
    return {"resolvers": {}} if chapter == "scaling" else {}


def test_a_new_seed_trains_only_the_missing_runs_and_redraws(execute, tmp_path):
    def trained():
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("run.json")}

    control = {"oracle": {"embedding": "one-hot", "gold_mentions": True}}
    first = execute("scaling", fractions=[0.5, 1.0], seeds=[0], resolvers=control)
    before = trained()
    second = execute("scaling", fractions=[0.5, 1.0], seeds=[0, 1], resolvers=control)

    assert (len(before), len(trained())) == (2, 4)
    assert before.items() <= trained().items()
    assert first.figures[0] != second.figures[0]
    assert second.verdicts == {"3": {"undecided"}, "4": {"undecided"}}


@pytest.mark.parametrize("chapter", CLAIMS)
def test_a_grid_of_one_checkpoint_decides_nothing_in_the_metric_asked_for(chapter, execute):
    changes = {"fractions": [1.0], "seeds": [0], "epochs": 1, **alone(chapter)}
    page = execute(chapter, metric="cheap", weight="semantic", **changes)
    assert page.verdicts == {number: {"undecided"} for number in CLAIMS[chapter]}
    assert "(Cheap, with the semantic weight)" in page.finding
    assert "KP" not in page.text

    study, primary, cloud = map(page.variables.get, ("study", "primary", "cloud"))
    assert primary.weight == "semantic"
    gold = study.scores({"gold": "gold"}, primary).cheap.mean()
    assert cloud.baselines.windows["gold"] == pytest.approx(gold)


@pytest.mark.parametrize("chapter", CLAIMS)
def test_a_readers_scorer_gets_the_cloud(chapter, execute):
    scorers = "scorers = [lambda document, entities: {'found': len(entities)}]"
    changes = {"fractions": [1.0], "seeds": [0], **alone(chapter)}
    page = execute(chapter, scorers=scorers, metric="found", **changes)

    study, runs, points = map(page.variables.get, ("study", "runs", "points"))
    last = study.studies[0].predictions(study.on_fold(*runs.values(), 0), epoch=4).values()
    assert points.windows.iloc[-1] == pytest.approx(sum(map(len, last)) / len(last))
    assert sorted(page.claims) == CLAIMS[chapter]
    assert "found against F1" in page.text
    assert "KP" not in page.text
    assert {claim["verdicts"][1] for claim in page.claims.values()} == {"not measured"}


def test_the_calibration_chapter_shows_a_bias_and_its_removal(execute):
    page = execute("calibration", fractions=[1.0], seeds=[0], metric="cheap")
    gold, nearest, fair = map(page.variables.get, ("under_gold", "under_nearest", "fair"))
    assert gold.scores["kp"] == pytest.approx(50)
    assert nearest.scores["kp"] > 60
    assert fair.scores["kp"] == pytest.approx(50, abs=4)
    slope = page.variables["rise"].loc["slope"].map(lambda estimate: estimate.value)
    assert slope.windows == pytest.approx(slope.shuffled + slope.net)
    assert "(Cheap)" in page.finding
