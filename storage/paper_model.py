"""Predictions of the paper's model, from the probabilities that a run stored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.list_cells import split_list_cells
from subloc.core.predictor.model import COMMON_COLUMNS, check_class_names, fill_missing_cells
from subloc.core.queries.resolution import ResolvedQuery
from subloc.storage.models import PAPER
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import find_run
from subloc.storage.workspace import Workspace

LEADING_COLUMNS = [*COMMON_COLUMNS, "held_out", "note", "taxon"]
SEQUENCE_ERROR = (
    "The paper's model reads no sequence: it knows proteins by their annotations and partners. "
    "Give it gene symbols or accessions, or use the default model."
)
NOTES = {
    "out_of_fold": "The model was trained on this protein, so this is its prediction with its "
    "family held out.",
    "in_sample": "The model was trained on this protein, so its probabilities are optimistic.",
    "lacks_terms": "It has no usable GO term or KEGG pathway.",
    "lacks_partners": "It is not in the network.",
    "no_evidence": "It has no terms and no partners: nothing specific to it supports this.",
}


@dataclass(frozen=True)
class StoredPaperModel:
    run: RunReader

    @classmethod
    def from_workspace(cls, workspace: Workspace, run_id: str | None) -> Self:
        """Return the model of `run_id`, or of the latest run that has one."""
        return cls(RunReader(workspace, find_run(workspace, "model", run_id)["run_id"]))

    @property
    def name(self) -> str:
        return f"{PAPER} of run {self.run.run_id}"

    @cached_property
    def identifiers(self) -> IdentifierIndex:
        return IdentifierIndex.from_proteins(self.run.get_proteins(), self.run.get_aliases())

    @cached_property
    def classes(self) -> list[str]:
        return self.run.get_probabilities(PAPER, []).columns.tolist()

    @property
    def accessions_by_sequence(self) -> Mapping[str, Sequence[str]]:
        raise InputError(SEQUENCE_ERROR)

    def get_ranked_locations(self, accessions: Sequence[str]) -> dict[str, list[str]]:
        """Return the one predicted class of each protein."""
        classes = self.run.get_probabilities(PAPER, list(accessions)).idxmax(axis=1)
        return {accession: [classes.get(accession, "")] for accession in accessions}

    def predict_batches(
        self, queries: Sequence[ResolvedQuery], *, sequence_only: bool = False
    ) -> Iterator[pd.DataFrame]:
        """Yield one table with a row for each query: LEADING_COLUMNS, then the probabilities."""
        if sequence_only:
            raise InputError(SEQUENCE_ERROR)
        table = pd.DataFrame(queries).assign(key=[query.model_accession for query in queries])
        probabilities = self.run.get_probabilities(PAPER, sorted(set(table["key"])))
        check_class_names(probabilities.columns, LEADING_COLUMNS)
        proteins = self.run.get_evidence().loc[probabilities.index]
        is_training, top_classes = proteins["trained_on"].astype(bool), probabilities.idxmax(axis=1)
        is_out_of_fold = is_training & self.run.has_out_of_fold_probabilities()
        proteins = proteins.assign(
            out_of_fold=is_out_of_fold, in_sample=is_training & ~is_out_of_fold
        )
        predicted = proteins[["symbol"]].assign(
            held_out=top_classes.where(is_out_of_fold, proteins["held_out"]),
            curated=split_list_cells(proteins["curated"]),
            locations=list(zip(top_classes)),
        )
        query_symbols, is_ortholog = table.pop("symbol"), table["ortholog"] != ""
        table = table.join(predicted, on="key")
        notes = _build_notes(proteins).reindex(table["key"], fill_value="")
        table = table.assign(
            symbol=table["symbol"].mask(is_ortholog, query_symbols),
            curated=table["curated"].mask(is_ortholog),
            note=(table["note"] + notes.to_numpy()).str.strip(),
            taxon=table["taxon"].astype("Int64"),
        )
        table = fill_missing_cells(table, LEADING_COLUMNS)
        yield table[LEADING_COLUMNS].join(probabilities.reindex(table["key"]).set_axis(table.index))


def _build_notes(proteins: pd.DataFrame) -> pd.Series:
    flags = proteins[["lacks_terms", "lacks_partners"]].astype(bool)
    has_no_evidence = flags.all(axis=1)
    flags = flags.mask(has_no_evidence, False, axis=0)
    flags = flags.assign(no_evidence=has_no_evidence).join(proteins[["out_of_fold", "in_sample"]])
    notes = pd.Series("", proteins.index)
    for flag, note in NOTES.items():
        notes = notes.mask(flags[flag], notes + " " + note)
    return notes
