import pytest

from sessions_app.core.markdown import Mark, render_markdown


@pytest.mark.parametrize(
    ("text", "forbidden"),
    [
        ("<script>alert(1)</script>", "<script"),
        ("![x](http://127.0.0.1/x.png)", "<img"),
        ("[x](javascript:alert(1))", "<a"),
        ("|a|\n|:-:|\n|b|", "style="),
    ],
)
def test_a_reply_can_run_and_fetch_nothing(text, forbidden):
    assert forbidden not in render_markdown(text)


def test_a_line_that_looks_like_a_link_definition_stays_visible():
    assert render_markdown("[BLOCKED]: removed") == "<p>[BLOCKED]: removed</p>\n"


def marked(template, value):
    start = template.index("§")
    return render_markdown(template.replace("§", value), [Mark(start, start + len(value), {"data-seen": '"<x>'})])


@pytest.mark.parametrize(
    "template",
    ["§", "- **§**", "|a|b|\n|-|-|\n|§|c|", "`§`", "```\n§\n```", "# §", "> _§_", "[§](https://example.org)"],
)
def test_a_mark_holds_its_text_letter_for_letter_and_leaves_the_markup_alone(template):
    mark = '<mark data-seen="&quot;&lt;x&gt;">a_*b*|`&lt;i&gt;]</mark>'

    assert marked(template, "a_*b*|`<i>]") == render_markdown(template).replace("§", mark)


def test_a_marked_value_in_an_address_makes_a_working_link():
    assert 'href="mailto:a_b@example.org"' in marked("[Write](mailto:§)", "a_b@example.org")
    assert "></mark>Write</a>" in marked("[Write](mailto:§)", "a_b@example.org")


@pytest.mark.parametrize(
    ("template", "value", "forbidden"),
    [
        ("[x](§)", "javascript:alert(1)", "href"),
        ("[x](java§:alert(1))", "script", "href"),
        ('[x](https://example.org "§")', '" onclick="a', '" onclick'),
        ("```§\nx\n```", '"><script>', "<script"),
        ('<mark class="restored">§</mark>', "x", "<mark class"),
    ],
)
def test_a_marked_value_can_run_nothing(template, value, forbidden):
    assert forbidden not in marked(template, value)
