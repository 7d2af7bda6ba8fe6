import pandas as pd
import pytest

from subloc.core.analysis.layouts import TableAppender, convert_to_deeploc
from subloc.core.errors import InputError
from subloc.core.queries.sheets import Sheet


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["-2,31", "0,5", "7", "NA"], [-2.31, 0.5, 7, "NA"]),
        (["1.5E3", "1e-05", "2,5E-3"], [1500, 1e-5, 0.0025]),
        (["1,234", "0,5"], [1.234, 0.5]),
    ],
)
def test_appender_parses_numeric_column(cells, expected):
    assert append_to_column(cells, parse_numbers=True) == expected
    assert append_to_column(cells, parse_numbers=False) == cells


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(["1E5", "2E7"], id="wells"),
        pytest.param(["007", "12"], id="leading zero"),
        pytest.param(["1234567890123456", "1"], id="over 15 digits"),
        pytest.param(["1,234", "12,500"], id="possible thousands"),
        pytest.param(["1.5", "high"], id="mixed"),
    ],
)
def test_appender_keeps_column_as_text_if_parsing_could_change_it(cells):
    assert append_to_column(cells, parse_numbers=True) == cells


def append_to_column(cells, *, parse_numbers):
    sheet = Sheet.from_frame(pd.DataFrame({"value": cells}), "input")
    predictions = pd.DataFrame({"query": cells, "status": "ok"})
    return TableAppender(sheet, parse_numbers=parse_numbers).append(predictions)["value"].tolist()


def test_appender_aligns_later_batch_and_prefixes_duplicate_column():
    sheet = Sheet.from_frame(pd.DataFrame({"note": list("abc")}), "input")
    batch = pd.DataFrame({"query": ["TP53"], "note": ["added"]}, [2])
    table = TableAppender(sheet, parse_numbers=False).append(batch)
    assert table.to_dict("records") == [{"note": "c", "subloc note": "added"}]


def test_appender_requires_table():
    with pytest.raises(InputError, match="only to one table"):
        TableAppender(None, parse_numbers=False)


def test_convert_to_deeploc_rejects_custom_classes():
    with pytest.raises(InputError, match="bundled classes"):
        convert_to_deeploc(pd.DataFrame(), ["Long", "Short"])
