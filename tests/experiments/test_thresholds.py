import pandas as pd

from ctlib.experiments.centering_in_a_resolver.graphs import EDGES
from ctlib.experiments.centering_in_a_resolver.thresholds import choose

TRIAL = pd.DataFrame(
    [
        (56.0, 25, 25, 25, 25, True),
        (57.0, 20, 50, 15, 15, True),
        (57.3, 15, 75, 8, 2, True),
        (59.0, 10, 90, 0, 0, False),
    ],
    [0.2, 0.4, 0.6, 0.8],
    ["dev F1", *EDGES, "live"],
)


def test_a_tie_on_dev_goes_to_the_more_even_graph():
    assert choose(TRIAL) == 0.4


def test_a_clear_lead_wins_if_its_graph_is_live():
    assert choose(TRIAL.drop(0.4)) == 0.6


def test_nothing_is_chosen_among_dead_graphs():
    assert choose(TRIAL.loc[[0.8]]) is None
