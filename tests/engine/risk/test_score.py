import pytest
from engine.policy import Policy

from engine.risk import band_of
from engine.risk.graph import Graph
from engine.risk.score import cpe, shares


def test_an_edge_remembers_its_turn_and_the_messages_that_held_both_ends():
    graph = Graph()
    for turn, types in enumerate([{"PERSON"}, {"AGE"}, {"AGE", "PERSON", "MEDICAL"}, {"AGE", "PERSON"}]):
        graph.add_message(types, turn)
    assert graph.edges == {("AGE", "PERSON"): (1, 2), ("AGE", "MEDICAL"): (2, 1), ("MEDICAL", "PERSON"): (2, 1)}


def test_the_shares_add_up_to_the_score():
    graph, policy = Graph(), Policy(alpha=0.5, weights={"PERSON": 1})
    graph.add_message({"PERSON", "LOCATION", "BADGE"}, 0)
    table = [(share.entity_type, share.weight, share.degree, share.contribution) for share in shares(graph, policy)]
    assert table == [("BADGE", 0.3, 2, 0.6), ("LOCATION", 0.5, 2, 1.0), ("PERSON", 1, 2, 2.0)]
    assert cpe(graph, policy) == 3.6


@pytest.mark.parametrize(
    ("score", "band"), [(0.99, "LOW"), (1, "MODERATE"), (2, "HIGH"), (2.99, "HIGH"), (3, "CRITICAL")]
)
def test_each_band_begins_at_its_bound(score, band):
    assert band_of(score) == band
