import csv
import datetime
import gzip
import io
import json
import random
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.queries.reader import QueryReader

INPUTS = Path(__file__).parents[2] / "inputs"
EXPECTED_ROWS = json.loads((INPUTS / "reported" / "expected.json").read_text())
ACCESSIONS = ["Q15388", "P20700", "P27824"]
OTHER_COLUMNS = {
    "id": lambda index, rng: index + 1,
    "log2 FC": lambda index, rng: f"{rng.uniform(-3, 3):.2f}".replace(".", ","),
    "peptides": lambda index, rng: rng.randint(1, 9000),
    "change": lambda index, rng: rng.choice(["up", "down"]),
    "Comment": lambda index, rng: rng.choice(["a, b; c", "", "NA"]),
    "well": lambda index, rng: f"C{index + 1}",
}


def build_workbook(**rows_by_sheet):
    workbook, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in rows_by_sheet.items():
        worksheet = workbook.create_sheet(name)
        for row in rows:
            worksheet.append(row)
    workbook.save(stream)
    return stream.getvalue()


def build_oversized_workbook():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "")
        archive.filelist[0].file_size = 2 * 10**9
    return stream.getvalue()


def build_sparse_workbook():
    workbook, stream = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"], workbook.active["XFD1048576"] = "TP53", "CAT"
    workbook.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("file_name", EXPECTED_ROWS)
def test_reported_file_gives_its_expected_rows(catalog, file_name):
    request = QueryReader(catalog).read_file(InputFile.from_path(INPUTS / "reported" / file_name))
    rows = [(q.accession or "new") if q.status == "ok" else None for q in request.queries]
    assert rows == EXPECTED_ROWS[file_name]


@settings(max_examples=100)
@given(
    seed=st.integers(0, 10**6),
    size=st.integers(2, 30),
    id_type=st.sampled_from(["symbol", "accession"]),
    id_name=st.sampled_from(["Gene names", "GENE_SYMBOL", "Protein IDs", "hit"]),
    other_names=st.lists(st.sampled_from(list(OTHER_COLUMNS)), unique=True),
    title=st.sampled_from([[], [["Pull-down 3, enriched proteins"], []], [["# exported 2024"]]]),
    separator=st.sampled_from(["\t", ",", ";", "xlsx"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_known_proteins_read_back_from_any_layout(
    catalog,
    read_accessions,
    seed,
    size,
    id_type,
    id_name,
    other_names,
    title,
    separator,
    line_end,
    encoding,
):
    rng = random.Random(seed)
    proteins = catalog.proteins.reset_index().drop_duplicates("symbol", keep=False)
    proteins = proteins.sample(size, random_state=seed)
    header = rng.sample([id_name, *other_names], len(other_names) + 1)
    rows = [
        [identifier if name == id_name else OTHER_COLUMNS[name](index, rng) for name in header]
        for index, identifier in enumerate(proteins[id_type])
    ]
    rows.insert(rng.randrange(size), [""] * len(header))
    rows = [*title, header, *rows]
    if separator == "xlsx":
        content = build_workbook(data=rows)
    else:
        csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=line_end).writerows(
            rows
        )
        content = text.getvalue().encode(encoding)
    assert read_accessions(content) == proteins["accession"].tolist()


def test_chosen_column_is_reported(read_request, read_accessions):
    assert read_accessions((INPUTS / "proteins_export.csv").read_bytes()) == ACCESSIONS
    request = read_request((INPUTS / "search_results.tsv").read_bytes())
    assert [query.accession for query in request.queries] == [*ACCESSIONS, ""]
    assert "column 'Protein IDs'" in request.notes[0]


def test_worksheet_is_detected_or_selected(read_request, read_names):
    rows = [
        ["My hits"],
        [],
        ["Genes", "FC"],
        [datetime.datetime(2024, 9, 9), 1.5],
        [7157, 2],
        ["CANX", 1],
        ["MYC", 1],
    ]
    workbook = build_workbook(empty=[], hits=rows, controls=[["CAT"]])
    assert read_names(workbook, id_column="genes") == ["9-Sep", "7157", "CANX", "MYC"]
    assert "`sheet` selects another: empty, controls" in read_request(workbook).notes[0]
    assert read_names(workbook, sheet="Controls") == ["CAT"]
    with pytest.raises(InputError, match="no sheet 'x'; it has empty, hits, controls"):
        read_request(workbook, sheet="x")


def test_format_is_detected_by_content(catalog, read_names, tmp_path):
    table = pd.DataFrame({"Genes": ["TOMM20", "LMNB1", "CANX"], "Protein.Group": ACCESSIONS})
    assert read_names(table.to_parquet(), "report.parquet") == ACCESSIONS
    assert read_names(table.to_csv(sep="\t"), "report.xls") == ACCESSIONS
    assert read_names((INPUTS / "legacy.xls").read_bytes(), "legacy.xls") == ACCESSIONS
    (path := tmp_path / "a.tsv.gz").write_bytes(gzip.compress(table.to_csv(sep="\t").encode()))
    assert [q.query for q in QueryReader(catalog).read_object(path).queries] == ACCESSIONS


@pytest.mark.parametrize(
    ("build_content", "message"),
    [
        (lambda: "\n \n", "no identifier"),
        (lambda: "id\tGenes\tIntensity\n", "no identifier"),
        (lambda: "Gene,log2FC,padj\n", "no identifier"),
        (lambda: "A\n" * 5_000_001, "over the limit of 5,000,000"),
        (lambda: "a,b\n" * 1000 + "," * 60_000, "over the limit"),
        (lambda: b"PK\x03\x04TP53", "not a readable workbook"),
        (lambda: b"PAR1\0\0TP53", "not a readable Parquet"),
        (lambda: bytes(range(256)), "is not text"),
        (build_oversized_workbook, "over the limit"),
        (build_sparse_workbook, "limit"),
    ],
)
def test_unreadable_file_is_rejected(read_request, build_content, message):
    with pytest.raises(InputError, match=message):
        read_request(build_content())


def test_arguments_mix_identifiers_files_and_standard_input(catalog, tmp_path):
    (tmp_path / "genes").write_text("CAT\nALB\n")
    arguments = ["ENSG00000141510.18", str(tmp_path / "genes"), "-", "CS,MYC", "TRAV36/DV7"]
    request = QueryReader(catalog).read_arguments(arguments, io.BytesIO(b"TOMM20\r\n"))
    expected = ["ENSG00000141510.18", "CAT", "ALB", "TOMM20", "CS", "MYC", "TRAV36/DV7"]
    assert [query.query for query in request.queries] == expected


@pytest.mark.parametrize("path", ["genes.txt", "no/such"])
def test_missing_path_is_not_an_identifier(catalog, path):
    with pytest.raises(InputError, match="Cannot read"):
        QueryReader(catalog).read_arguments([path], io.BytesIO())
