import pytest

from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.ontology import read_obo
from subloc.core.importers.report import ImportReport

OBO_TEXT = """\
[Term]
id: GO:0000001
name: one
namespace: biological_process
alt_id: GO:0000002
is_a: GO:0000008 ! eight
relationship: part_of GO:0000009 {source="x"} ! nine
relationship: regulates GO:0000007

[Term]
id: GO:0000003
name: obsolete three
namespace: cellular_component
is_obsolete: true

[Typedef]
id: part_of
"""


@pytest.mark.parametrize(
    "text",
    [
        OBO_TEXT,
        OBO_TEXT.replace("\n\n", "\n"),
        OBO_TEXT.replace("\n", "\r\n\r\n"),
        f"GO\n{OBO_TEXT}",
    ],
    ids=["standard", "no blank lines", "double spaced", "title"],
)
def test_read_obo_keeps_alt_ids_obsolete_terms_and_part_of(text, caplog):
    parts = read_obo(InputFile("go.obo", text.encode()), ImportReport())
    assert parts["go_terms"].to_numpy().tolist() == [
        ["GO:0000001", "one", "BP"],
        ["GO:0000002", "one", "BP"],
        ["GO:0000003", "obsolete three", "CC"],
    ]
    assert parts["go_parents"].groupby("go_id")["parent"].agg(list).to_dict() == {
        "GO:0000001": ["GO:0000008", "GO:0000009"],
        "GO:0000002": ["GO:0000008", "GO:0000009"],
    }
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Term]\nid: SO:1\nnamespace: sequence\n", "not the Gene Ontology"),
        (f"{OBO_TEXT}\n[Ter", "not a valid OBO file"),
    ],
)
def test_read_obo_rejects_invalid_file(text, message):
    with pytest.raises(InputError, match=message):
        read_obo(InputFile("go.obo", text.encode()), ImportReport())
