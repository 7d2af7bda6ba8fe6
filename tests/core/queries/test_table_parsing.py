import pytest

from subloc.core.errors import InputError

SEQUENCE = "MVGRNSAIAAGVCGALFIGYCIYFDRKRRSDPNFKNRLRERRKKQKLAKERAGLSKLPDLKDAEAVQKFF"
TP53, LMNB1, CANX, CAT = "P04637", "P20700", "P27824", "P04040"


@pytest.mark.parametrize(
    "text",
    [
        "TP53, CAT, FOO1\nEGFR\nMYC, ACTB",
        "TP53 CAT FOO1\nEGFR MYC ACTB",
        "TP53, CAT\nFOO1, EGFR\nMYC, ACTB",
        "Up\tDown\nTP53\tCAT\nFOO1\tEGFR\nMYC\tACTB",
        "0,1\nTP53,CAT\nFOO1,EGFR\nMYC,ACTB",
        "C1,C2\nTP53,CAT\nFOO1,EGFR\nMYC,ACTB",
        ",1,2\n0,TP53,CAT\n1,FOO1,EGFR\n2,MYC,ACTB",
        "a,b,c\nTP53,CAT,FOO1\nEGFR,MYC,\nACTB,,",
        "Term\tOverlap\tGenes\nApoptosis\t2/9\tTP53;CAT\nGrowth\t4/9\tFOO1;EGFR;MYC;ACTB",
        "ID,GeneRatio,geneID\nGO:0006915,3/9,TP53/CAT/FOO1\nGO:0006914,3/9,EGFR/MYC/ACTB",
    ],
)
def test_every_item_of_several_lists_is_read(read_names, text):
    assert read_names(text) == ["TP53", "CAT", "FOO1", "EGFR", "MYC", "ACTB"]


@pytest.mark.parametrize(
    "text",
    [
        "Well,Target\nC2,TP53\nC3,LMNB1\nC5,CANX",
        "TP53\tup\nLMNB1\tup\nCANX\tdown",
        "Bait,Prey,PreyGene,Spec\nEGFR,P04637,TP53,3|4\nEGFR,P20700,LMNB1,1|2\nEGFR,P27824,CANX,9|2",
        "run1\tEGFR\tTP53\t3\nrun1\tEGFR\tLMNB1\t4\nrun1\tEGFR\tCANX\t7",
        ",p_val,gene\nTP53,0,TP53\nLMNB11,0,LMNB1\nCANX,0,CANX",
        ",g\n7158,TP53\n100,LMNB1\n1017,CANX",
        "HGNC ID,logFC\n11998,1\n6637,2.1\n1473,0.3",
        "Entrez ID,score\n7157,1\n4001,2\n821,3",
        '"","FC"\n"7157",1.1\n"4001",NA\n"821",2',
        "7157\t0.5\n4001\t2.5\n821\t1",
        "Accession,FC\nP04637|Q15388,1\nP20700|P04040,2\nP27824,3",
        "Gene,Mouse ortholog\nTP53,ENSMUSG00000059552\nLMNB1,ENSMUSG00000024590\nCANX,",
    ],
)
def test_only_the_identifier_column_is_read(read_accessions, text):
    assert read_accessions(text) == [TP53, LMNB1, CANX]


def test_decoy_or_contaminant_prefix_in_another_column_applies(read_accessions):
    rows = ["rev_sp|P04637|P53_HUMAN,P04637,TP53", "contam_sp|P02769|ALBU_BOVIN,P02769,ALB"]
    text = "\n".join(["Protein,Protein ID,Gene", *rows, "tr|A0A994J542|X_HUMAN,A0A994J542,CAT"])
    assert read_accessions(text) == ["", "", CAT]


@pytest.mark.parametrize("header", ["name,sequence\n", "construct,insert\n", ""])
def test_sequence_column_takes_precedence_over_names(read_request, header):
    queries = read_request(f"{header}c2,{SEQUENCE}\nc3,{SEQUENCE[3:]}\n").queries
    assert [(q.query, q.sequence) for q in queries] == [("c2", SEQUENCE), ("c3", SEQUENCE[3:])]


def test_records_with_two_proteins_need_id_column(read_request, read_accessions):
    text = "first,second,score\nTP53,CAT,1\nLMNB1,EGFR,2\nCANX,MYC,3"
    with pytest.raises(InputError, match=r"'first' and 'second'.*`id_column`"):
        read_request(text)
    assert read_accessions(text, id_column="FIRST") == [TP53, LMNB1, CANX]
    with pytest.raises(InputError, match="no column 'x'; it has first, second, score"):
        read_request(text, id_column="x")


def test_counts_are_not_entrez_ids(read_request, read_names):
    assert read_names("TP53\t2\t15") == ["TP53"]
    with pytest.raises(InputError, match="No column"):
        read_request("id,score\n1,0.5\n2,0.7\n")
