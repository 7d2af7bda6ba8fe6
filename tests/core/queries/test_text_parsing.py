import pytest

from subloc.core.errors import InputError

SEQUENCE = "MVGRNSAIAAGVCGALFIGYCIYFDRKRRSDPNFKNRLRERRKKQKLAKERAGLSKLPDLKDAEAVQKFF"


@pytest.mark.parametrize(
    "text",
    [
        "TP53, CAT CANX\n",
        "TP53;CAT;CANX",
        "TP53/CAT/CANX",
        "['TP53', 'CAT', 'CANX']",
        'genes <- c("TP53", "CAT", "CANX")',
        "TP53, CAT, and CANX.",
        "TP53, CAT and CANX",
        "hsa:7157 hsa:847 hsa:821",
        ">up\nTP53 CAT\n>down\nCANX\n",
    ],
)
def test_list_syntax_does_not_change_the_proteins(read_accessions, text):
    assert read_accessions(text) == ["P04637", "P04040", "P27824"]


@pytest.mark.parametrize(
    "text",
    [
        f"My protein\n>a b\n{SEQUENCE.lower()}*\n",
        f"{SEQUENCE[:60]}\n{SEQUENCE[60:]}\n",
        "  1 " + " ".join(SEQUENCE[n : n + 10] for n in range(0, 70, 10)),
    ],
)
def test_sequence_is_read_with_or_without_header(read_request, text):
    assert [query.sequence for query in read_request(text).queries] == [SEQUENCE]


@pytest.mark.parametrize(
    ("text", "message"),
    [("TP53\n>x\nMKV\n", "Cannot mix identifiers and FASTA"), ("<html><p>TP53", "web page")],
)
def test_unreadable_text_is_rejected(read_request, text, message):
    with pytest.raises(InputError, match=message):
        read_request(text)
