"""Summaries of a whole list of predictions, or of a whole model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from subloc.core.datasets.organisms import HUMAN, Organism, get_organism
from subloc.core.errors import InputError
from subloc.core.formats.list_cells import split_list_cells
from subloc.core.predictor.calibration import compute_calibration_error
from subloc.core.predictor.inputs import MIN_DONOR_IDENTITY
from subloc.core.predictor.model import HUMAN_ORTHOLOG, Model, fill_missing_cells
from subloc.core.queries.reader import Request
from subloc.core.queries.resolution import ResolvedQuery

TEXT_COLUMNS = ["query", "status", "accession", "symbol", "homologue", "evidence"]


@dataclass(frozen=True, eq=False)
class PredictedList:
    """A table of predictions, with the request that it is for."""

    request: Request
    table: pd.DataFrame
    """Indexed by the position of each query in `request`."""

    @classmethod
    def from_request(cls, model: Model, request: Request, *, sequence_only: bool) -> Self:
        batches = model.predict_batches(request.queries, sequence_only=sequence_only)
        return cls(request, pd.concat(batches))

    @classmethod
    def from_table(cls, model: Model, table: pd.DataFrame, organism: Organism | None) -> Self:
        """Build the list from rows that `subloc.predict` returned for `model`.

        The rows have no sequences, so a new sequence is identified by its name and probabilities.

        Raises:
            InputError: If a class of `model` has no column, or the rows' organism is undetermined.
        """
        if missing := [name for name in model.classes if name not in table]:
            raise InputError(
                f"The predictions have no column {missing[0]!r}. Keep all their columns, and set "
                "`model` to the model that made them."
            )
        # After a round trip through CSV, an empty column is float and an empty cell is NaN.
        table = fill_missing_cells(table.reset_index(drop=True), TEXT_COLUMNS)
        cells = table[TEXT_COLUMNS].drop(columns="evidence")
        is_ortholog = table["evidence"] == HUMAN_ORTHOLOG
        is_new = (cells["accession"] == "") & ~is_ortholog
        cells["ortholog"] = cells.pop("homologue").where(is_ortholog, "")
        keys = pd.util.hash_pandas_object(table[["query", *model.classes]], index=False)
        cells["sequence"] = keys.astype(str).where(is_new, "")
        if is_ortholog.any() and organism is None:
            if len(taxa := table["taxon"][is_ortholog].dropna().unique()) != 1:
                raise InputError("The predictions do not state one taxon. Set `organism`.")
            organism = get_organism(int(taxa[0]))
        queries = [ResolvedQuery(**row) for row in cells.to_dict("records")]
        locations = split_list_cells(table["locations"].astype(object))
        return cls(Request(queries, [], organism, None), table.assign(locations=locations))

    @cached_property
    def proteins(self) -> pd.DataFrame:
        """One row of `table` for each distinct predicted protein, indexed by its `protein_key`."""
        rows = self.table[self.table["status"] == "ok"]
        rows = rows.set_axis([self.request.queries[index].protein_key for index in rows.index])
        return rows[~rows.index.duplicated()]

    def compute_class_shares(self, classes: Sequence[str]) -> pd.Series:
        """Return the share of the distinct proteins that is predicted in each class."""
        return count_classes(self.proteins["locations"], classes) / max(len(self.proteins), 1)

    def list_warnings(self, model_organism: Organism | None) -> list[str]:
        """Return a warning if most sequences have no close homolog in the model."""
        if not any(query.sequence for query in self.request.queries):
            return []
        rows = self.table[self.table["status"] == "ok"]
        is_new = (rows["accession"] == "") & (rows["evidence"] != HUMAN_ORTHOLOG)
        distant_count = (is_new & ~(rows["identity"] >= MIN_DONOR_IDENTITY)).sum()
        if 2 * distant_count <= len(rows):
            return []
        name = model_organism.name if model_organism else "the model's organism"
        return [
            f"{distant_count:,} of {len(rows):,} sequences look far from {name}. The "
            f"probabilities are calibrated on {name} proteins"
            + (", and there is no plastid class." if model_organism == HUMAN else ".")
        ]


def count_classes(locations: pd.Series, classes: Sequence[str]) -> pd.Series:
    return locations.explode().value_counts().reindex(classes, fill_value=0)


def summarize_scores(model: Model) -> pd.DataFrame:
    """Return means over the classes, and the expected calibration error, on held-out families."""
    scores = model.calibration.scores.groupby("evidence", sort=False)
    table = scores[["f1", "mcc", "average_precision"]].mean().add_prefix("macro_")
    bins = model.calibration.reliability.groupby("evidence")
    errors = pd.Series({kind: compute_calibration_error(rows) for kind, rows in bins}, dtype=float)
    return table.assign(calibration_error=errors).reset_index()


def format_status_counts(predictions: pd.DataFrame) -> str:
    counts = predictions["status"].value_counts()
    return ", ".join(f"{count:,} {status}" for status, count in counts.items())
