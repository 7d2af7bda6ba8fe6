import pytest
from hypothesis import given
from hypothesis import strategies as st

from subloc.core.errors import InputError
from subloc.core.formats.sequences import format_protein_fasta, parse_proteins, read_proteins


@given(sequence=st.text("ACDEFGHIKLMNPQRSTVWYU", min_size=1, max_size=90), width=st.integers(1, 60))
def test_read_proteins_ignores_wrapping_numbering_case_and_stop(tmp_path_factory, sequence, width):
    lines = [
        f" {start + 1} {sequence[start : start + width].lower()}"
        for start in range(0, len(sequence), width)
    ]
    header = ">sp|P04637|P53_HUMAN Cellular tumor antigen p53 OS=Homo sapiens\xa0GN=TP53 PE=1"
    path = tmp_path_factory.getbasetemp() / "p.fasta"
    path.write_text("\r\n".join(["", header, *lines]) + "*\n\n>mine some words\nMK\n")
    assert read_proteins(path).to_numpy().tolist() == [
        ["", "", "some words", "MK"],
        ["P53_HUMAN", "TP53", "Cellular tumor antigen p53", sequence],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nMK\n>A\nMK\n", "contains A twice"),
        (">a\n>b\nMK\n", "A has no sequence"),
        (">a\nMK>b\nMK\n", "invalid character '>'"),
        ("x>a\nMK\n>b\nMK\n", "lacks its leading"),
        ("MKV" * 20 + "\n>b\nMK\n", "lacks its leading"),
        ("MKV\n", "no FASTA record"),
    ],
)
def test_read_proteins_rejects_invalid_fasta(tmp_path, text, message):
    (tmp_path / "p.fasta").write_text(text)
    with pytest.raises(InputError, match=message):
        read_proteins(tmp_path / "p.fasta")


def test_format_protein_fasta_inverts_parse_proteins():
    text = ">sp|A|A_MOUSE Protein a GN=Aa\nMK\n>sp|B| \nMV\n>sp|C|  GN=Cc\nMW\n"
    assert format_protein_fasta(parse_proteins(text, "p.fasta")) == text
