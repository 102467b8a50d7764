"""The co-occurrence graph: a node for each type seen so far, and an edge between every two."""

from collections.abc import Set
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple, Self


class Node(NamedTuple):
    first_turn: int
    messages: int


class Edge(NamedTuple):
    formed_turn: int
    # How many messages held both ends. It is 0 for types that only ever came in different turns.
    shared_messages: int


@dataclass(slots=True)
class Graph:
    nodes: dict[str, Node] = field(default_factory=dict)
    # The ends of an edge are in alphabetical order.
    edges: dict[tuple[str, str], Edge] = field(default_factory=dict)

    def add_message(self, types: Set[str], turn: int) -> None:
        for name in sorted(types):
            if name not in self.nodes:
                self.edges.update({(min(name, other), max(name, other)): Edge(turn, 0) for other in self.nodes})
            first_turn, messages = self.nodes.get(name, Node(turn, 0))
            self.nodes[name] = Node(first_turn, messages + 1)
        for ends in combinations(sorted(types), 2):
            formed_turn, shared = self.edges[ends]
            self.edges[ends] = Edge(formed_turn, shared + 1)

    def degree(self) -> int:
        """The degree of every node, since the graph is complete."""
        return max(len(self.nodes) - 1, 0)

    def copy(self) -> Self:
        return type(self)(dict(self.nodes), dict(self.edges))

    def to_dict(self) -> dict[str, Any]:
        return {
            "nodes": [[name, *node] for name, node in self.nodes.items()],
            "edges": [[*ends, *edge] for ends, edge in self.edges.items()],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(
            {name: Node(turn, messages) for name, turn, messages in data["nodes"]},
            {(one, other): Edge(turn, shared) for one, other, turn, shared in data["edges"]},
        )
