import hashlib

import pandas as pd
import pytest

from subloc.core import Dataset, sentences
from subloc.core.datasets.reference import GO_TERMS_PATH, KEGG_NAMES_PATH
from subloc.core.evaluation.organelle_terms import REFERENCE_NAMES_DIGEST, contains_organelle
from subloc.core.predictor.input_builder import InputBuilder


def write_dataset(directory, **tables):
    (directory / "proteins.fasta").write_text(">A\nMKV\n")
    (directory / "locations.tsv").write_text("accession\tlocation\nA\tNucleus\n")
    for part, rows in tables.items():
        (directory / f"{part}.tsv").write_text("\n".join(rows) + "\n")
    return Dataset(directory)


@pytest.mark.parametrize(
    "name",
    [
        "structural constituent of nuclear pore",
        "Mitochondria",
        "ER",
        "REACTOME_ER_TO_GOLGI",
        "ER-associated degradation",
        "ECM-receptor interaction",
        "mitophagy",
        "structural constituent of ribosome",
        "exocytotic vesicle docking",
        "mononuclear cell nucleus organization",
    ],
)
def test_contains_organelle(name):
    assert contains_organelle(name)


@pytest.mark.parametrize(
    "name",
    [
        "transmembrane transport",
        "endonuclease activity",
        "nucleic acid binding",
        "liver development",
        "mononuclear cell migration",
        "caudate nucleus development",
        "otic vesicle formation",
        "four-way junction DNA binding",
        "peroxisome proliferator activated receptor binding",
    ],
)
def test_contains_organelle_ignores_homonyms(name):
    assert not contains_organelle(name)


def test_strict_withholds_bundled_process_function_and_pathway_terms(human):
    strict, paper = (
        set().union(*sentences(human.terms, human.proteins.index, protocol))
        for protocol in ("strict", "paper")
    )
    # Mitochondrial translation, structural constituent of nuclear pore, and Peroxisome.
    assert {"GO:0032543", "GO:0017056", "hsa04146"} <= paper - strict
    assert {"GO:0055085", "GO:0006412", "hsa00010"} <= strict


def test_strict_withholds_free_text_and_ids_without_ontology(tmp_path):
    pathways = ["nuclear", "Mitochondria", "ER", "mmu04146", "04142", "mmu04721", "glycolysis"]
    dataset = write_dataset(
        tmp_path,
        go=["accession\tgo_id\taspect", "A\tGO:0017056\tMF", "A\tGO:0006412\tBP"],
        kegg=["accession\tpathway", *(f"A\t{name}" for name in pathways)],
    )
    assert sentences(dataset.terms, pd.Index(["A"]), "strict") == [["GO:0006412", "glycolysis"]]


def test_strict_uses_dataset_names_then_bundled_names(tmp_path):
    dataset = write_dataset(
        tmp_path,
        go=["accession\tgo_id", "A\tGO:1", "A\tGO:2", "A\tGO:0032543"],
        go_terms=[
            "go_id\taspect\tname",
            "GO:1\tBP\tER exit",
            "GO:2\tBP\tgrowth",
            "GO:0032543\tBP\t",
        ],
    )
    assert sentences(dataset.terms, pd.Index(["A"]), "strict") == [["GO:2"]]


def test_predictor_withholds_organelle_terms_and_ancestors(tmp_path):
    dataset = write_dataset(
        tmp_path,
        go=["accession\tgo_id\taspect", "A\tGO:1\tBP", "A\tGO:0017056\tMF"],
        go_parents=["go_id\tparent", "GO:1\tGO:0032543", "GO:1\tGO:0006412"],
    )
    embedder = InputBuilder(dataset, pd.DataFrame(), [0], None, (), seed=0)._ontology_embedder
    assert embedder.encoder_.vocabulary_.tolist() == ["GO:0006412", "GO:1"]


def test_reference_names_digest_is_current():
    digest = hashlib.sha256(GO_TERMS_PATH.read_bytes() + KEGG_NAMES_PATH.read_bytes())
    assert digest.hexdigest()[:16] == REFERENCE_NAMES_DIGEST
