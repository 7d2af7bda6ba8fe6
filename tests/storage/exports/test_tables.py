import io
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from subloc.core.errors import InputError
from subloc.storage.exports import tables
from subloc.storage.exports.tables import check_xlsx_size, format_tsv, serialize_table, write_table

FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =A1"]


def read_first_column(table):
    """Return the cells of the first column of `table` as xlsx, with its header."""
    workbook = openpyxl.load_workbook(io.BytesIO(serialize_table(table, "xlsx")))
    return list(workbook.active["A"])


@pytest.mark.parametrize("file_format", ["tsv", "csv"])
def test_text_format_escapes_formulas_in_cells_and_header(file_format):
    lines = serialize_table(pd.DataFrame({"=B1": FORMULAS}), file_format).decode().splitlines()
    assert lines == [f"'{text}" for text in ["=B1", *FORMULAS]]


def test_tsv_keeps_numeric_text_unchanged():
    cells = ["-2,31", "+1.5", "-1e-5", "-5%", "-Inf", "-", "+/-", "1E5", "007"]
    assert format_tsv(pd.DataFrame({"value": cells})).splitlines()[1:] == cells


def test_tsv_formats_probabilities_p_values_lists_and_line_breaks():
    table = pd.DataFrame(
        {"share": [0.5], "p_value": [1.234e-30], "locations": [("a", "b")], "note": ["x\ty\nz"]}
    )
    assert format_tsv(table).splitlines()[1] == "0.5000\t1.23e-30\ta|b\tx y z"


def test_write_table_writes_one_header_for_all_batches():
    write_table([pd.DataFrame({"a": [1]}), pd.DataFrame({"a": [2]})], stream := io.BytesIO(), "csv")
    assert stream.getvalue() == b"a\n1\n2\n"


def test_xlsx_stores_formulas_and_error_codes_as_text():
    texts = [*FORMULAS, "#N/A", "1E5"]
    cells = read_first_column(pd.DataFrame({"=B1": texts}))
    assert [cell.value for cell in cells] == ["=B1", *texts]
    assert {cell.data_type for cell in cells} == {"s"}


def test_xlsx_keeps_cell_types():
    values = [np.nan, 1.5, 7, True, datetime(2024, 3, 1), np.inf, "a\x00b"]
    cells = read_first_column(pd.DataFrame({"value": values}))[1:]
    assert [cell.value for cell in cells] == [None, *values[1:5], "inf", "a b"]
    assert "".join(cell.data_type for cell in cells[1:]) == "nnbdss"


def test_check_xlsx_size_allows_exactly_excel_limits():
    check_xlsx_size(1_048_575, 16_384)
    for shape in [(1_048_576, 1), (1, 16_385)]:
        with pytest.raises(InputError, match="at most 1,048,575 rows and 16,384 columns"):
            check_xlsx_size(*shape)


def test_xlsx_row_limit_applies_to_sum_of_batches(monkeypatch):
    monkeypatch.setattr(tables, "XLSX_MAX_ROWS", 4)
    with pytest.raises(InputError, match="at most 3 rows"):
        write_table([pd.DataFrame({"a": [1, 2]})] * 2, io.BytesIO(), "xlsx")


def test_xlsx_rejects_cell_over_length_limit():
    with pytest.raises(InputError, match="32,768 characters"):
        serialize_table(pd.DataFrame({"sequence": ["A" * 32_768]}), "xlsx")
