import pytest

from subloc.core.errors import InputError

TP53 = "P04637"


def test_import_sequences_drops_inapplicable_parts_of_base(import_dataset, write_file):
    fasta = f">sp|{TP53}|A GN=CAT\nMKV\n>sp|Q00001|B\nMKW\n"
    dataset = import_dataset(sequences=write_file("a.fa", fasta))
    assert dataset.networks == {}
    assert set(dataset.terms["accession"]) == {TP53}
    assert dataset.aliases.query("kind == 'symbol'")["alias"].tolist() == ["CAT"]


@pytest.mark.parametrize(
    ("contents", "options", "message"),
    [
        ({}, {}, "nothing to import"),
        ({"labels": "id,location\nXP_900537,a\nXP_901743,b\n"}, {}, "Only 0 of the 2.*`aliases`"),
        ({"labels": "gene,location\nYAL001C,a\nYAL002W,b\n"}, {}, "another organism's"),
        ({"sequences": ">Q00001\nMKV\n"}, {}, "`base` none"),
        ({"sequences": ">Q00001\nMKV\n"}, {"base": "none"}, "needs locations"),
        ({"features": "gene,a\nTP53,1\nCAT,2\nALB,1.2.3\n"}, {}, "line 4: '1.2.3' is not a number"),
        ({"labels": "gene,location\nTP53,a\n"}, {"experimental": True}, "needs UniProt's"),
    ],
)
def test_import_invalid_input_raises_and_creates_no_directory(
    import_dataset, write_file, tmp_path, contents, options, message
):
    paths = {name: write_file(f"{name}.txt", text) for name, text in contents.items()}
    with pytest.raises(InputError, match=message):
        import_dataset(**paths, **options)
    assert len(list(tmp_path.iterdir())) == len(paths)
