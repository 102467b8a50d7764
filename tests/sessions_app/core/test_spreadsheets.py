import csv
import io

import pytest

from sessions_app.core.spreadsheets import to_csv


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t1", "\r=1", "\n=1", "  =1", "＝1+1"])
def test_text_that_starts_like_a_formula_stays_text(text):
    assert list(csv.reader(io.StringIO(to_csv([[text]]), newline=""))) == [["'" + text]]


def test_other_cells_are_unchanged():
    assert to_csv([[-3, 0.5, None, 'a "b";=1', "Zoë"]]) == '-3,0.5,"","a ""b"";=1","Zoë"\r\n'
