import pytest

from sessions_app.files import read_file, read_parts

BREAKS = "hr br section article center fieldset figure h2 dt li address caption button img"


@pytest.mark.parametrize("tag", [*BREAKS.split(), 'span style="display: block"', "sup"])
def test_what_stands_apart_on_the_page_is_not_glued(tag):
    assert read_file("a.html", f"<div>1881<{tag}>12</div>".encode()).split() == ["1881", "12"]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<head><title>Order</title><style>p{}</style></head><script>a<b</script><!-- c -->Late", "Order\nLate"),
        ("<p>An<b>a</b> <o:p> Ru</o:p><wbr>iz</p><pre>a  b\n<b>c</b></pre>", "Ana Ruiz\n\na  b\nc"),
        ("<html><body>One</body></html><p>Two", "One\n\nTwo"),
        ("<s>40</s>30", "(struck out: 40) 30"),
        ("PIN:<input value=4821><input type=hidden value=x><input type=checkbox checked>", "PIN: 4821 ☒"),
        ("<select><option>Fix<option selected>Refund</select><textarea>It leaks</textarea>", "Refund It leaks"),
        ("<table><thead><tr><th>A<th>PIN</thead><tbody><tr><td>a<td>4821</table>", "A\tPIN\na\t4821"),
        ("<table><form><tr><th>A<th>PIN<tr><td>a<td>4821</form></table>", "A\tPIN\na\t4821"),
        ("<div>" * 1000 + "Deep", "Deep"),
    ],
    ids=range(9),
)
def test_a_page_reads_as_a_browser_shows_it(page, text):
    assert read_file("a.html", page.encode()) == text


def test_a_pages_own_label_is_used():
    assert read_file("a.htm", '<meta charset="iso-8859-7">Ω'.encode("iso-8859-7")) == "Ω"


@pytest.mark.parametrize(
    ("markup", "part"),
    [('<img src="data:image/png;base64,AAAA">', "picture 1"), ("<iframe src=a>", "a frame"), ("<b>" * 3000, "the end")],
    ids=range(3),
)
def test_what_a_page_holds_besides_text_is_named(markup, part):
    (note,) = read_parts("a.html", f"Hello{markup}".encode()).unread
    assert note.part.startswith(part)
