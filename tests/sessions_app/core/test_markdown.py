import pytest

from sessions_app.core.markdown import render_markdown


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
