"""The measures of coherence that centering is set against."""

import numpy as np
import pandas as pd
import pytest

from ctlib import Document, InputError, corpora
from ctlib.study.rivals import combined, entity_grid, log_probability, shared_entities


def test_the_grid_and_the_count_take_each_entitys_best_role():
    story = corpora.from_brackets("""
        [Ana/subj] met [Ben/obj] at [[her:Ana] school]. [He:Ben/subj] sat by [her:Ana]. It rained.
    """)
    steps = {step: n for step, n in entity_grid(story, story.entities).items() if n}
    assert steps == {"SX": 1, "OS": 1, "X-": 2, "S-": 1, "--": 1}
    assert shared_entities(story, story.entities) == 2


def test_weights_come_from_the_other_groups_alone():
    groups = np.repeat([0, 1], 20)
    assert (combined(pd.DataFrame({"a": np.ones(40), "b": 0.0}), groups) > 0).all()
    assert (combined(pd.DataFrame({"a": 1.0 - 2 * groups, "b": 0.0}), groups) < 0).all()


def test_the_language_model_prefers_english_and_reads_past_its_length(data):
    def probability(text):
        return log_probability("distilbert/distilgpt2", Document("text", tuple(text.split()), (0,)))

    assert probability("She opened the door .") > probability("door the . She opened")
    assert np.isfinite(probability("word " * 1100))


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot load the language model"):
        log_probability(str(tmp_path), Document("text", ("word",), (0,)))
