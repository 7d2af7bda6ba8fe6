import pytest

from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.sequences import read_sequences


def test_import_sequence_table_without_protein_names(import_dataset, write_file):
    table = "Entry,Gene Names,Sequence,Location\nQ00001,Onea Uno,MKVL,Bud\nQ00002,,MKWV,Tip\n"
    dataset = import_dataset(base="none", sequences=write_file("a.csv", table))
    assert dataset.proteins[["symbol", "name"]].to_numpy().tolist() == [["Onea", ""], ["", ""]]
    assert "Uno" in set(dataset.aliases["alias"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (">A OX=1\nMK\n>B OX=10090\nMK\n>C OX=10090\nMK\n", 10090),
        (">A\nMK\n", None),
        ("Entry\tSequence\tOrganism (ID)\nA\tMK\t\nB\tMK\t1\nC\tMK\t7227\nD\tMK\t7227\n", 7227),
        ("Entry\tSequence\nA\tMK\n", None),
    ],
)
def test_read_sequences_finds_most_frequent_taxon(text, expected):
    assert read_sequences(InputFile("a.txt", text.encode())).taxon == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Q00001,MK\nq00001,MV\n", "contains Q00001 twice"),
        ("Q00001,MK\nQ00002,\n", "Q00002 has no sequence"),
        ("Q00001,MK?\n", r"invalid character '\?'"),
        ("Q00001,MK\nQ0 2,MK\n", "line 3: the accession 'Q0 2'"),
    ],
)
def test_read_sequences_rejects_invalid_table(rows, message):
    with pytest.raises(InputError, match=message):
        read_sequences(InputFile("a.csv", f"Entry,Sequence\n{rows}".encode()))
