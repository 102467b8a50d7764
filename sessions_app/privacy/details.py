"""Which of the details in the sessions to be erased are the person's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from engine import Value
from engine.text import key_of
from sessions_app.models import ChatSession
from sessions_app.pipeline.identities import Identity, addresses_in
from sessions_app.privacy.holdings import Chosen


class Details:
    """Some values, to be recognised in any format."""

    def __init__(self, values: set[str]) -> None:
        self.values, self._keys = values, set(map(key_of, values))
        self._identities = {value: found for value in values if (found := Identity.of(value))}
        self.contacts = {value: one for value, one in self._identities.items() if one.is_unique}

    def include(self, text: str) -> bool:
        read = Identity.of(text)
        return key_of(text) in self._keys or any(one.is_same(read) for one in self._identities.values())


@dataclass(frozen=True, repr=False)
class Person:
    # Searched for, ticked, or tied to one of those by an address that spells out the name.
    own: Details
    # Those, and the only address and phone number of a session that names nobody else.
    likely: Details
    # Every value of the sessions, whoever's it is.
    nearby: Details
    texts: Sequence[str]

    @classmethod
    def of(cls, sessions: Sequence[ChatSession], chosen: Chosen, query: str) -> Self:
        own, likely, nearby, names, texts = {query}, set[str](), set[str](), {query}, list[str]()
        for session in sessions:
            values = list(session.load_conversation().state.registry.values.values())
            own |= {value.value for value in values if value.value_id in chosen[str(session.id)]}
            names |= {value.value for value in values if value.entity_type == "PERSON"}
            nearby |= {value.value for value in values}
            likely |= set(_only_contacts(values))
            texts += texts_of(session)
        # From the text, since an address that is a term never hidden is no value.
        addresses = {address for text in (query, *texts) for address in addresses_in(text)}
        # Not each name with each address, of which a contact list has thousands.
        known = set(filter(Details(own).include, names | addresses))
        own = own.union(*_spelt_out(names & known, addresses), *_spelt_out(names, addresses & known))
        return cls(Details(own), Details(own | likely), Details(own | nearby | addresses), texts)


def texts_of(session: ChatSession) -> list[str]:
    turns = (turn for turn in session.turns.all() if turn.sealed_message)
    return [message.text for turn in turns for message in (turn.message, turn.reply) if message]


def _only_contacts(values: Sequence[Value]) -> Iterator[str]:
    people, *contacts = (
        [value.value for value in values if value.entity_type == kind and not value.superseded]
        for kind in ("PERSON", "EMAIL_ADDRESS", "PHONE_NUMBER")
    )
    yield from (found[0] for found in contacts if len(found) == 1 and len(people) <= 1)


def _spelt_out(names: set[str], addresses: set[str]) -> Iterator[tuple[str, str]]:
    """Each name of two words or more, with each address that holds them all."""
    handles = {address: key_of(address.partition("@")[0]) for address in addresses}
    for name in names:
        if (read := Identity.of(name)) and read.kind == "name" and len(read.parts) > 1:
            yield from ((name, one) for one, handle in handles.items() if all(map(handle.__contains__, read.parts)))
