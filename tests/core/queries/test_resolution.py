import pytest

from subloc.core.datasets.organisms import MOUSE, OTHER_ORGANISMS, read_gene_aliases
from subloc.core.errors import InputError


def sample_aliases(organism, kind, count, seed=0):
    aliases = read_gene_aliases()
    rows = aliases[(aliases["taxon_id"] == organism.taxon) & (aliases["kind"] == kind)]
    return "\n".join(rows["alias"].sample(count, random_state=seed))


@pytest.mark.parametrize("organism", OTHER_ORGANISMS, ids=lambda organism: organism.name)
def test_symbols_of_another_organism_are_detected(read_request, organism):
    request = read_request(sample_aliases(organism, "symbol", 200))
    assert request.organism == organism
    assert {query.taxon for query in request.queries if query.status == "ok"} <= {organism.taxon}


@pytest.mark.parametrize("size", [1, 2, 5, 20])
@pytest.mark.parametrize("convert_case", [str, str.lower])
def test_human_symbols_are_detected_as_human(read_request, catalog, size, convert_case):
    symbols = catalog.proteins["symbol"].loc[lambda symbols: symbols != ""]
    for seed in range(3):
        text = convert_case("\n".join(symbols.sample(size, random_state=seed)))
        assert read_request(f"gene\n{text}").organism.name == "human"


def test_most_mouse_accessions_are_predicted(read_request):
    queries = read_request(sample_aliases(MOUSE, "accession", 2000)).queries
    predicted = [query for query in queries if query.status == "ok"]
    assert len(predicted) >= 0.9 * len(queries)
    assert all(query.accession == query.query and query.ortholog for query in predicted)


def test_gene_is_resolved_by_ortholog_and_not_by_shared_name(read_request):
    por1, gal4, *_ = read_request("POR1\nGAL4\nCDC28\nACT1\nHXK2").queries
    assert (por1.taxon, por1.accession) == (559292, "P04840")
    assert "VDAC" in por1.note
    assert gal4.status == "not_found"
    assert "sequence" in gal4.note


def test_organism_parameter_overrides_detection(read_accessions):
    assert read_accessions("POR1") == ["P53365"]
    assert read_accessions("POR1", organism="4932") == read_accessions("YNL055C") != ["P53365"]
    with pytest.raises(InputError, match="has no bundled identifiers"):
        read_accessions("POR1", organism="axolotl")


def test_mouse_homonym_of_a_human_synonym_is_not_found(read_accessions):
    assert read_accessions("Mup1") == [""]


@pytest.mark.parametrize(
    ("text", "organism_name"),
    [
        ("Locus,Gene\nAT4G08920,CRY1\nAT1G73590,PIN1\nAT4G35090,CAT2", "Arabidopsis"),
        ("id,symbol\nENSSSCG00000017950,TP53\nENSSSCG00000014258,LMNB1", "ENSSSC"),
        ("Gene,Organism\nTP53,Sus scrofa\nLMNB1,Sus scrofa", "Sus scrofa"),
        ("lacZ\nrecA\ndnaK\ngroL\nrpoB\nompA", "E. coli"),
    ],
)
def test_organism_without_orthologs_is_not_found(read_request, text, organism_name):
    queries = read_request(text).queries
    assert {query.status for query in queries} == {"not_found"}
    assert all(organism_name in query.note for query in queries)


@pytest.mark.parametrize(
    "text",
    [
        "Gene,Species\nTP53,Homo sapiens\nALB,Bos taurus\nCAT,Homo sapiens",
        "P53_HUMAN\nALBU_BOVIN\nCATA_HUMAN",
        "P04637\nP02769\nP04040",
    ],
)
def test_row_of_another_organism_is_not_found(read_request, text):
    queries = read_request(text).queries
    assert [query.status for query in queries] == ["ok", "not_found", "ok"]
    assert "cow" in queries[1].note


def test_orthologs_that_disagree_are_ambiguous(read_request, catalog):
    queries = read_request(sample_aliases(OTHER_ORGANISMS[6], "symbol", 500)).queries
    assert any(q.status == "ambiguous" and "differ in location" in q.note for q in queries)
