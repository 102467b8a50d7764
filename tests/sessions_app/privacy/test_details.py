from itertools import product
from unittest.mock import patch

import pytest

from sessions_app.pipeline.identities import Identity
from sessions_app.privacy.details import Person

pytestmark = pytest.mark.one_database


@pytest.mark.parametrize("query", ["Ana Ruiz", "ana.ruiz@corp.test"])
def test_a_person_is_tied_to_their_address_without_reading_every_pair_of_a_list(say, session, query):
    names = list(product(["Ana", "Omar", "Laura", "Peter"], ["Ruiz", "Haddad", "Fenwick", "Okafor", "Novak"]))
    say("\n".join(["name,email", *(f"{first} {last},{f'{first}.{last}'.lower()}@corp.test" for first, last in names)]))
    session.refresh_from_db()

    with patch.object(Identity, "of", wraps=Identity.of) as read:
        person = Person.of([session], {str(session.id): []}, query)

    assert person.own.values == {"Ana Ruiz", "ana.ruiz@corp.test"}
    assert read.call_count < len(names) ** 2
