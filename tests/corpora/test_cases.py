"""Other tools' files beside the checkout, with the CoNLL F1 that their twins or scorers give."""

import pytest

from ctlib import InputError
from ctlib.corpora import read, read_predictions
from ctlib.evaluation import evaluate

pytestmark = pytest.mark.filterwarnings("ignore:.*(matched by|left out)")
TWINS = {
    "van.conllu": "01-typed.conllu 06-clusterid.conllu 06-stanza.conllu 19-bare-brackets.conllu",
    "van.jsonl": "04-word-first.conll 07-wl-clusters.jsonl 08-maverick-text.jsonl 09-semeval.conll "
    "09-semeval-gold.conll 09-stray-line.conll 10-line-breaks.jsonl 12-four-columns.conll "
    "13-inner-number.conll 14-allennlp.jsonl 15-preco.jsonl",
    "two.jsonl": "07-wl-output.jsonl 08-genre-key.jsonl 18-unnamed.conll",
    "02-zero.conllu": "03-moved-zero.conllu 20-zeros.json",
    "09-democrat.twin.conllu": "09-democrat.conll",
    "17-underscore.twin.jsonl": "17-underscore.conll",
    "21-discontinuous.twin.conllu": "21-discontinuous.conll",
}


@pytest.fixture
def conll_f1(shared):
    def conll_f1(key, response, **options):
        documents = read(shared / "cases/files" / key)
        predictions = read_predictions(shared / "cases/files" / response, documents)
        return evaluate(documents, predictions, **options).conll

    return conll_f1


@pytest.mark.parametrize(("key", "response"), [(k, r) for k in TWINS for r in TWINS[k].split()])
def test_twins_agree(conll_f1, key, response):
    assert conll_f1(key, response) == 1


@pytest.mark.parametrize(
    ("key", "response", "options", "expected"),
    [
        ("02-zero.conllu", "03-extra-zero.conllu", {}, 0.9020),
        ("02-zero.conllu", "03-moved-zero.conllu", {"zeros": "position"}, 0.8003),
        ("02-zero.conllu", "20-zeros.json", {"zeros": "position"}, 0.6323),
        ("van.conllu", "11-heads.conllu", {}, 0.4012),
        ("van.conllu", "11-heads.conllu", {"match": "head"}, 1),
        ("van.conllu", "11-singleton.conllu", {}, 0.9348),
        ("van.conllu", "11-singleton.conllu", {"singletons": False}, 1),
    ],
)
def test_scores_are_those_of_corefuds_scorer(conll_f1, key, response, options, expected):
    assert conll_f1(key, response, **options) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("key", "response", "message"),
    [
        ("van.jsonl", "07-wl-with-sentences.jsonl", "--ends excluded"),
        ("02-zero.conllu", "20-zeros.txt", r"'\|\[e1'"),
    ],
)
def test_what_cannot_be_read_is_named(conll_f1, key, response, message):
    with pytest.raises(InputError, match=message):
        conll_f1(key, response)
