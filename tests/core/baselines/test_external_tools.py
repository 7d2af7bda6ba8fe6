import pytest

from subloc.core.baselines.external_tools import read_tool_results
from subloc.core.datasets.locations import DEEPLOC_CLASSES, LocationRules
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.report import ImportReport

STUDY_CLASSES = ["Nucleus", "Mitochondrion", "Peroxisome", "Vacuole", "Nucleolus", "Cytoplasm"]


@pytest.fixture
def read_results(human, identifiers):
    rules = LocationRules(human.files["location_classes"])
    return lambda text: read_tool_results(
        InputFile("tool.csv", text.encode()), identifiers, rules, STUDY_CLASSES, ImportReport()
    )


@pytest.mark.parametrize("version", ["2.0", "2.1"])
def test_read_deeploc_selects_most_probable_location(read_results, version):
    has_membrane_columns = version == "2.1"
    lines = [
        [
            "Protein_ID,Localizations,Signals",
            "Membrane types",
            ",".join(DEEPLOC_CLASSES),
            "Soluble",
        ],
        ["sp|P04637|P53_HUMAN,Cytoplasm|Nucleus,NLS", "Soluble", ".6,.8,0,0,0,0,0,0,0,0", ".99"],
        ["P11279,Lysosome/Vacuole,", "Transmembrane", "0,0,0,0,0,0,0,.9,0,0", ".1"],
        ["Q15388,Plastid,", "Soluble", "0,0,0,0,0,.9,0,0,0,0", ".1"],
        ["mine,Nucleus,", "Soluble", "0,.9,0,0,0,0,0,0,0,0", ".1"],
    ]
    results = read_results(
        "\n".join(",".join(line if has_membrane_columns else line[::2]) for line in lines)
    )
    assert results.predictions.to_dict() == {"P04637": "Nucleus", "P11279": "Vacuole", "Q15388": ""}
    assert results.classes == set(STUDY_CLASSES) - {"Nucleolus"}


def test_read_plain_table(read_results):
    results = read_results(
        "Gene;Location\ntp53;NUCLEUS\nCAT;Peroxisome matrix|Cytoplasm\nALB;blood\n"
    )
    assert results.predictions.to_dict() == {
        "P02768": "",
        "P04040": "Peroxisome",
        "P04637": "Nucleus",
    }
    assert results.classes == {"Nucleus", "Peroxisome", "Cytoplasm"}


def test_read_table_without_study_classes(read_results):
    with pytest.raises(InputError, match=r"assigns no protein.*blood"):
        read_results("Gene,Location\nALB,blood\nTP53,blood\n")
