from math import isnan

from ctlib.corpora import from_brackets
from ctlib.experiments.centering_in_a_resolver.clusters import spread, with_pronoun

TEXT = from_brackets("[Ana] met [Ben]. [Ben] sang. [Rain] fell. [She:Ana] left.")


def test_only_clusters_with_a_pronoun_are_kept_and_they_are_kept_whole():
    [ana] = with_pronoun(TEXT, TEXT.entities)
    assert [TEXT.text(mention) for mention in ana] == ["Ana", "She"]


def test_spread_is_the_mean_greatest_distance_and_ignores_singletons():
    assert spread(TEXT) == (3 + 1) / 2
    assert isnan(spread(from_brackets("[Rain] fell.")))
