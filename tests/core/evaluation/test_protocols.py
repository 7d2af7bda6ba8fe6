"""Leak tests of the terms and the folds. test_cross_validation.py has those of training."""

import pandas as pd

from subloc.core import (
    FunctionalEmbedder,
    FunctionalSettings,
    TermEncoder,
)
from subloc.core.datasets.registry import HUMAN
from subloc.core.evaluation.protocols import assign_folds, sentences


def test_strict_folds_keep_families_together(benchmark_sample, similarity_hits):
    labels = benchmark_sample.benchmark.labels
    families = benchmark_sample.all_families[labels.index]
    class_indices = pd.factorize(labels)[0]
    folds = pd.Series(
        assign_folds(class_indices, families.to_numpy(), "strict", 10, seed=0), labels.index
    )
    assert (folds.groupby(families).nunique() == 1).all()
    assert (labels.groupby(folds).nunique() == 16).all()
    close_hits = similarity_hits.query(
        "identity >= 0.3 and query_coverage >= 0.5 and target_coverage >= 0.5"
    )
    hit_folds = pd.DataFrame(
        {column: close_hits[column].map(folds) for column in ("query", "target")}
    ).dropna()
    assert len(hit_folds) > 10_000
    assert hit_folds["query"].equals(hit_folds["target"])


def test_strict_vocabulary_excludes_cellular_components(human, benchmark_sample):
    go = pd.read_csv(HUMAN.directory / "go_terms.tsv.gz", sep="\t")
    components = set(go["go_id"][go["aspect"] == "CC"])
    accessions = human.proteins.index[:500]
    terms = human.terms[human.terms["accession"].isin(accessions)]
    embedder = FunctionalEmbedder(FunctionalSettings(dimensions=2, epochs=1))
    embedder.fit(sentences(terms, accessions, "strict"))
    assert len(benchmark_sample.vocabulary) > 10_000
    assert not components & {*benchmark_sample.vocabulary, *embedder.encoder_.vocabulary_}
    assert components & set(TermEncoder().fit(sentences(terms, accessions, "paper")).vocabulary_)


def test_strict_sentences_exclude_unknown_aspect():
    terms = pd.DataFrame({"accession": "A", "term": ["GO:1", "GO:2"], "aspect": ["", "BP"]})
    assert sentences(terms, pd.Index(["A", "B"]), "strict") == [["GO:2"], []]
