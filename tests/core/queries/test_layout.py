import pytest

from subloc.core.errors import InputError


@pytest.mark.parametrize(
    "text",
    [
        "TP53\nCAT\nA;B\n",
        "\n TP53 \n\n\tCAT\t\n,,\nA;B,\n",
        'Gene names\n"TP53"\n"CAT"\n"A;B"',
        "My best hits\n\nID\nTP53\nCAT\nA;B\n",
        "My best hits, 2024\nTP53\nCAT\nA;B\n",
        "- TP53\n- CAT\n- A;B\n",
        '[1] "TP53" "CAT"\n[3] "A;B"\n',
        "```\nTP53\nCAT\nA;B\n```\n",
        "V1\nTP53\nCAT\nA;B\n",
        '"","x"\n"1","TP53"\n"2","CAT"\n"3","A;B"\n',
        ",0,24\nTP53,1,2\nCAT,1,2\nA;B,1,2\n",
        "WT1\tKO1\nTP53\t1\t2\nCAT\t1\t2\nA;B\t1\t\n",
        "n\tGene names\n#!{Type}E\tT\n1\tTP53\n2\tCAT\n3\tA;B\n",
        "Bait,LMNA\nDate,today\n\nGene,FC,p\nTP53,1,1\nCAT,1,1\nA;B,1,1\n",
        "TP53, CAT,\nA;B\n",
        "1\tTP53\n2\tCAT\n3\tA;B\n",
        'rank;gene\n1;TP53\n2;CAT\n3;"A;B"\n',
        '"gene" "score"\n"1" "TP53" 0.5\n"2" "CAT" 1\n"3" "A;B" 2\n',
        "hit,FC\nTP53,1.5\nCAT,2\nhit,FC\nA;B,3\n",
    ],
)
def test_titles_headers_and_separators_do_not_change_the_list(read_names, text):
    assert read_names(text) == ["TP53", "CAT", "A;B"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("TP53\nID\nCAT\n", ["TP53", "ID", "CAT"]),
        ("NOTAGENE\nTP53\nCAT\n", ["NOTAGENE", "TP53", "CAT"]),
        ("NOTAGENE,1.5\nTP53,2\n", ["NOTAGENE", "TP53"]),
        ("XIST,lncRNA\nTP53,coding\nCAT,coding\n", ["XIST", "TP53", "CAT"]),
        ("A0A994J542\tsome protein\nP04637\t1.2\n", ["A0A994J542", "P04637"]),
        ("LINC01234\tNA\nP04637\t1.2\nP04040\tcatalase\n", ["LINC01234", "P04637", "P04040"]),
    ],
)
def test_ambiguous_first_row_is_data(read_names, text, expected):
    assert read_names(text) == expected


def test_semicolons_of_protein_groups_are_not_separators(read_names):
    assert read_names("P04040;P02768\nP04637;Q15388\n") == ["P04040;P02768", "P04637;Q15388"]


def test_spaces_of_protein_names_are_not_separators(read_accessions):
    assert read_accessions("Lamin B1\nHistone H3\nCaspase 3\n")[::2] == ["P20700", "P42574"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('gene,n\n"TP53,1\nCAT,2\n', "does not fit"),
        ("note,gene\na,TP53\nb,c,CAT\n", "line 3: the row is wider"),
    ],
)
def test_malformed_row_is_rejected(read_request, text, message):
    with pytest.raises(InputError, match=message):
        read_request(text)
