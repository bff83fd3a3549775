"""Agents and patients from dependencies."""

import pytest

from ctlib import InputError
from ctlib.centering import role_accuracy
from ctlib.centering.semantic_roles import approximate_roles
from ctlib.document import Syntax


@pytest.mark.parametrize(
    ("sentence", "agents", "patients"),
    [
        ("Ann/NNP/1/nsubj melt/VBD/-1/root ice/NN/1/obj", {"Ann"}, {"ice"}),
        ("ice/NN/1/nsubj melt/VBD/-1/root", set(), {"ice"}),
        ("Ann/NNP/2/nsubj be/VBZ/2/cop tired/JJ/-1/root", set(), {"Ann"}),
        ("Ann/NNP/1/nsubj:pass see/VBN/-1/root by/IN/3/case Bob/NNP/1/obl", {"Bob"}, {"Ann"}),
        ("man/NN/-1/root who/WP/2/nsubj sing/VBD/0/acl:relcl", {"man"}, set()),
    ],
)
def test_constructions(sentence, agents, patients):
    lemmas, xpos, heads, relations = zip(*(w.split("/") for w in sentence.split()), strict=True)
    blank = ("_",) * len(lemmas)
    found = approximate_roles(Syntax(lemmas, blank, xpos, blank, tuple(map(int, heads)), relations))
    assert [{lemmas[i] for i in words} for words in found] == [agents, patients]


def test_our_rule_beats_the_plain_one_on_held_out_documents(data):
    rows = role_accuracy(data / "up" / "UP_English-EWT" / "en_ewt-up-dev.conllu")
    found = {
        (r["part"], r["words"], r["rule"], r["role"]): (r["precision"], r["recall"]) for r in rows
    }
    assert found["whole", "all", "plain", "agent"] == pytest.approx((0.78, 0.75), abs=0.006)
    assert found["whole", "all", "plain", "patient"] == pytest.approx((0.87, 0.41), abs=0.006)
    for words in ("all", "nominal"):
        for role in ("agent", "patient"):
            plain, ours = (found["held out", words, rule, role] for rule in ("plain", "ctlib"))
            assert 2 / (1 / ours[0] + 1 / ours[1]) > 2 / (1 / plain[0] + 1 / plain[1]) + 0.05


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# note\n1\tHi\n", r"up\.conllu:2: expected ten"),
        ("1\tHi\thi\tX\tX\t_\t7\tdep\t_\t_\n", "head lies outside"),
        ("1\tHi\thi\tX\tX\t_\t0\troot\t_\t_\n", "no word is labelled"),
    ],
)
def test_a_file_without_roles_is_refused(tmp_path, text, cause):
    (tmp_path / "up.conllu").write_text(text)
    with pytest.raises(InputError, match=cause):
        role_accuracy(tmp_path / "up.conllu")
