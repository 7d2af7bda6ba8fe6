import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from subloc.core.errors import InputError
from subloc.core.formats.table_reader import read_table

cells = st.text("abNA01 ,;\t\"'=é#", min_size=1, max_size=8).map(str.strip).filter(bool)


@given(
    rows=st.lists(st.tuples(cells, cells), max_size=8),
    separator=st.sampled_from("\t,;"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    title=st.sampled_from(["", "My table\n", "Pull-down 3, enriched;;\n\n"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_read_table_ignores_separator_encoding_and_title(
    tmp_path_factory, rows, separator, ending, title, case, encoding
):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerow(map(case, ["location", "remark", "accession"]))
    for accession, location in rows:
        writer.writerows([[location, "", accession], ["", "", ""], []])
    path = tmp_path_factory.getbasetemp() / "table.tsv"
    path.write_bytes((title + text.getvalue()).replace("\n", ending).encode(encoding))
    table = read_table(path, ["accession", "location"])
    assert list(table.itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"id\tplace\nP1\tNucleus\n", "needs a header with the columns accession, location"),
        (b"", "needs a header"),
        (b"title\naccession,location\nP1,Nucleus, nucleolus\n", "line 3"),
        (b"accession\tlocation\tLocation\nP1\ta\tb\n", "two columns named `location`"),
        (b'accession\tlocation\nP1\t"Nucleus\nP2\tCytoplasm\n', "does not fit"),
        (b'accession,location,note\nP1,a,"big\nP2,b,\nP3,c,5" long\n', "line 2: a quotation"),
    ],
)
def test_read_table_names_the_cause_of_an_error(tmp_path, content, message):
    (tmp_path / "t.tsv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "t.tsv", ["accession", "location"])
