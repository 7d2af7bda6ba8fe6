"""A trained predictor. Predictions for known proteins are stored, and need only pandas."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.predictor.calibration import Calibrator, select_class_names
from subloc.core.predictor.inputs import SEQUENCE_ONLY
from subloc.core.predictor.labels import NO_FOLD, Targets
from subloc.core.predictor.network import FoldNetworks
from subloc.core.predictor.proteome import LazyFields, Proteome
from subloc.core.queries.resolution import ResolvedQuery

if TYPE_CHECKING:
    from subloc.core.predictor.inference import Inference

COMMON_COLUMNS = ["query", "accession", "status", "locations", "symbol", "curated"]
"""The first columns of every model's table of predictions."""
LEADING_COLUMNS = [
    *COMMON_COLUMNS,
    "evidence",
    "out_of_fold",
    "homologue",
    "identity",
    "motifs",
    "note",
    "taxon",
]
LIST_COLUMNS = ("locations", "curated", "motifs")
"""Their cells are tuples."""
NUMERIC_COLUMNS = ("identity", "taxon")
HUMAN_ORTHOLOG = "human ortholog"
"""The `evidence` of another organism's gene, which gets its ortholog's prediction."""
PROBABILITY_SCALE = 10_000
BATCH_ROWS, BATCH_NEW_SEQUENCES = 10_000, 64


@dataclass(frozen=True)
class ModelMetadata:
    """How a model was trained. The field names are stored."""

    dataset: str
    labels: str
    """The name of the label file. Empty for the dataset's own labels."""
    checkpoint: str
    family_identity: float
    family_coverage: float
    settings: str
    """JSON."""
    inputs: str
    """JSON: the digest of each dataset file."""
    taxon: int | None = None
    """None if it is unknown."""


@dataclass(frozen=True, eq=False)
class StoredPredictions:
    scaled_probabilities: Array
    """Proteins by classes, times PROBABILITY_SCALE."""
    locations: Sequence[tuple[str, ...]]

    @classmethod
    def from_probabilities(
        cls, probabilities: Array, thresholds: Array, classes: list[str]
    ) -> Self:
        scaled = (probabilities * PROBABILITY_SCALE).round().astype(np.uint16)
        return cls(scaled, select_class_names(probabilities, thresholds, classes))


@dataclass(frozen=True, eq=False)
class CalibrationResult(LazyFields):
    """The calibrators, with the out-of-fold predictions and scores that they give."""

    calibrators: Mapping[str, Sequence[Calibrator]]
    """By kind of evidence and fold."""
    predictions: StoredPredictions
    sequence_predictions: StoredPredictions
    scores: pd.DataFrame
    """A row for each `evidence` and `class`."""
    reliability: pd.DataFrame


@dataclass(eq=False)
class Model(LazyFields):
    """A trained predictor, from `find_model` or `Predictor.fit`. Use it through `Predictor`."""

    name: str
    metadata: ModelMetadata
    proteome: Proteome
    targets: Targets
    networks: Sequence[FoldNetworks]
    calibration: CalibrationResult
    device: str
    """PyTorch's device for new sequences."""

    @property
    def classes(self) -> list[str]:
        return self.targets.classes

    @cached_property
    def proteins(self) -> pd.DataFrame:
        """The proteome's table, with each protein's `fold` and `curated` classes."""
        return self.proteome.proteins.assign(
            fold=self.targets.folds, curated=self.targets.curated.to_numpy()
        )

    @property
    def curated_count(self) -> int:
        return sum(map(bool, self.targets.curated))

    @cached_property
    def identifiers(self) -> IdentifierIndex:
        proteins = self.proteome.proteins[["symbol", "name"]].reset_index()
        return IdentifierIndex.from_proteins(proteins, self.proteome.aliases, self.metadata.taxon)

    @cached_property
    def inference(self) -> Inference:
        from subloc.core.predictor.inference import Inference

        return Inference(self)

    def get_atlas(self, *, sequence_only: bool = False) -> pd.DataFrame:
        """Return the stored prediction of every known protein, by accession."""
        return self._sequence_atlas if sequence_only else self._atlas

    def get_ranked_locations(self, accessions: Sequence[str]) -> dict[str, list[str]]:
        """Return the predicted classes of each known protein, the most probable first."""
        rows = self._atlas.loc[list(accessions)].to_dict("index")
        return {
            str(accession): sorted(row["locations"], key=row.__getitem__, reverse=True)
            for accession, row in rows.items()
        }

    def predict_batches(
        self, queries: Sequence[ResolvedQuery], *, sequence_only: bool = False
    ) -> Iterator[pd.DataFrame]:
        """Yield a row for each query, in order: LEADING_COLUMNS, then each class's probability."""
        if any(query.sequence for query in queries):
            self.inference.language_model.download_files()  # fail before any row is written
        if not queries:
            # A slice of a real row has the dtypes of every other result.
            yield self._predict_batch([ResolvedQuery("", "invalid")], sequence_only).iloc[:0]
        start = new_count = 0
        for stop, query in enumerate(queries, start=1):
            new_count += bool(query.sequence)
            if stop in (len(queries), start + BATCH_ROWS) or new_count == BATCH_NEW_SEQUENCES:
                yield self._predict_batch(queries[start:stop], sequence_only).set_axis(
                    range(start, stop)
                )
                start, new_count = stop, 0

    @cached_property
    def accessions_by_sequence(self) -> dict[str, list[str]]:
        accessions: dict[str, list[str]] = {}
        for accession, sequence in zip(
            self.proteins.index.tolist(), self.proteome.sequences, strict=True
        ):
            accessions.setdefault(sequence, []).append(accession)
        return accessions

    def _predict_batch(self, queries: Sequence[ResolvedQuery], sequence_only: bool) -> pd.DataFrame:
        table = pd.DataFrame(queries)
        is_new, is_ortholog = table["sequence"] != "", table["ortholog"] != ""
        accessions = pd.Series([query.model_accession for query in queries])[~is_new]
        atlas = self.get_atlas(sequence_only=sequence_only)
        predicted = atlas.reindex(accessions).set_axis(accessions.index)
        if is_ortholog.any():
            # Curated locations and motifs are facts of the human protein, not of its ortholog.
            ortholog_cells = table[is_ortholog].assign(
                homologue=table["ortholog"], evidence=HUMAN_ORTHOLOG, curated=None, motifs=None
            )
            columns = ["symbol", "homologue", "evidence", "curated", "motifs"]
            predicted.loc[ortholog_cells.index, columns] = ortholog_cells[columns]
        if is_new.any():
            new = self.inference.predict_sequences(
                table["sequence"][is_new].tolist(), sequence_only
            )
            predicted = pd.concat([predicted, new.set_axis(table.index[is_new])]).sort_index()
            table["note"] = (table["note"] + " " + predicted.pop("note").fillna("")).str.strip()
        table = fill_missing_cells(table.drop(columns="symbol").join(predicted), LEADING_COLUMNS)
        return table[[*LEADING_COLUMNS, *self.classes]].astype({"taxon": "Int64"})

    @cached_property
    def _atlas(self) -> pd.DataFrame:
        return self._build_atlas(self.calibration.predictions)

    @cached_property
    def _sequence_atlas(self) -> pd.DataFrame:
        return self._build_atlas(self.calibration.sequence_predictions).assign(
            evidence=SEQUENCE_ONLY
        )

    def _build_atlas(self, stored: StoredPredictions) -> pd.DataFrame:
        table = self.proteins[["symbol", "curated", "evidence", "motifs"]].assign(
            locations=stored.locations,
            out_of_fold=np.where(self.targets.folds == NO_FOLD, "no", "yes"),
            homologue="",
            identity=np.nan,
        )
        probabilities = stored.scaled_probabilities / PROBABILITY_SCALE
        return table.join(pd.DataFrame(probabilities, table.index, self.classes))


def fill_missing_cells(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """Replace missing values in `columns` with an empty tuple or text, unless it is numeric."""
    for name in columns:
        if name in LIST_COLUMNS:
            cells = [cell if isinstance(cell, tuple) else () for cell in table[name]]
            table[name] = pd.Series(cells, table.index, object)
        elif name not in NUMERIC_COLUMNS:
            table[name] = table[name].astype(object).where(table[name].notna(), "").astype(str)
    return table


def check_class_names(classes: Iterable[str], columns: Iterable[str]) -> None:
    """Raise InputError if a class has the name of one of the output's other `columns`."""
    if conflicts := set(classes) & set(columns):
        raise InputError(f"A class cannot be named {min(conflicts)!r}, like an output column.")
