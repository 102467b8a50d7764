import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sessions_app.core.errors import Refused
from sessions_app.policies.term_lists import read_term_file, read_terms, write_terms

TERMS = ["Acme", "Zoë Müller", "Café Nero"]
TERM = st.text('ab1 ,;|"-•.&=é', min_size=1).map(lambda text: " ".join(text.split())).filter(bool)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Acme\r\n\r\n Zoë Müller \r\nCafé Nero\r\nAcme",
        "Acme, Zoë Müller, Café Nero",
        "Acme; Zoë Müller; Café Nero;",
        "Acme\tZoë Müller\tCafé Nero",
        "- Acme\n• Zoë Müller\n3. Café Nero",
        '```csv\nTerm\nAcme\n"Zoë\nMüller"\nCafé Nero\n```',
        "Acme\nZoë Müller\n\nTERMS\nCafé Nero\nTerm:",
        "Id,Term\n1,Acme\nId,Term\n2,Zoë Müller\nCafé Nero",
        'sep=;\nId;Name\n1;Acme\n;\n2;"Zoë Müller"\n3;Café Nero',
        'Name,Term,Note\na,Acme,"two\nlines"\nb,Zoë Müller,\nc,Café Nero,x',
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(text, encoding):
    assert read_terms(text) == read_term_file(text.encode(encoding)) == TERMS


@pytest.mark.parametrize("count", [1, 3, 40])
@pytest.mark.parametrize(
    "pasted", ["Term\nOsprey", "\nName\nOsprey", "Id\tTerm\n1\tOsprey", "sep=;\nId;Name\n1;Osprey"]
)
def test_a_list_pasted_under_another_takes_nothing_from_it(count, pasted):
    saved = [f"Falcon, mark {number}" for number in range(count)]

    terms = read_terms(f"{write_terms(saved)}\n{pasted}")

    assert (terms[:count], terms[-1]) == (saved, "Osprey")


@pytest.mark.parametrize("text", ["Our clients\nTerm\nAcme", "Clients;\nMay 2024;\nId;Name\n1;Acme"])
def test_a_files_title_is_no_term(text):
    assert read_term_file(text.encode()) == ["Acme"]


def test_a_header_alone_holds_no_terms():
    assert read_terms("Term,Note") == []


def test_a_name_with_a_comma_stays_whole_on_its_line():
    assert read_terms("Torres, Smith & Co\nAcme") == ["Torres, Smith & Co", "Acme"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Torres, Smith & Co", "one term with a comma"),
        ("Torres, Smith, Jones LLP", "one term with a comma"),
        ("Torres,client\nAcme,supplier", "several columns"),
        ("Torres, client\nAcme, supplier", "Every line holds a comma"),
        ("Torres\nName\nAcme", "looks like a header"),
        ("Term,Note\nTorres, Smith & Co,client", "more columns than the header"),
        ("Id,Note,Term\n1,Torres", "fewer columns than the header"),
        ('Term,Note\n"Torres,client', "quote is not closed"),
        ("Torres" * 34, "longer than 200"),
        pytest.param("\n".join(f"Torres {number}" for number in range(5001)), "limit is 5,000", id="too many"),
        ("PK\x03\x04\x14\x00Torres", "not plain text"),
    ],
)
def test_an_unclear_list_is_refused_with_the_cause_and_no_term(text, cause):
    with pytest.raises(Refused, match=cause) as refusal:
        read_term_file(text.encode())
    assert "Torres" not in str(refusal.value)


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.lists(TERM | st.sampled_from(["Name", "Term:", "sep=;", "a,Name"]), unique=True, max_size=4))
@example(["Acme, Inc."])
@example(["Name"])
def test_written_terms_read_back_unchanged(terms):
    assert read_terms(write_terms(terms)) == terms
