"""The functions of the `subloc` namespace."""

import os

import pandas as pd

from subloc.core.analysis.summaries import PredictedList
from subloc.core.datasets.organisms import parse_organism
from subloc.core.formats.list_cells import join_list_cells
from subloc.core.predictor.model import LEADING_COLUMNS, Model
from subloc.core.queries.reader import QueryReader, QuerySource
from subloc.storage.models import find_model

type ModelSource = Model | str | os.PathLike[str] | None


def predict(
    queries: QuerySource,
    *,
    organism: str | int | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    model: ModelSource = None,
    sequence_only: bool = False,
) -> pd.DataFrame:
    """Predict where proteins are in the cell.

    Args:
        queries: An identifier, a sequence, the text of a list or of FASTA, the path of a file, a
            DataFrame with a column or an index of identifiers, or a list or Series of queries.
        organism: A name or an NCBI taxon. None detects it from the whole input.
        id_column: The name of a table's identifier column. None detects it.
        sheet: The name of a workbook's sheet. None selects the first that has identifiers.
        model: A model, or its name or path. None selects the default model.
        sequence_only: Whether to withhold every input but the sequence.

    Returns:
        The table of `subloc predict`, with the index of a Series or a DataFrame. Its
        `attrs["notes"]` lists the columns, sheet and organism that were chosen.

    Raises:
        InputError: If the input cannot be read, or has two likely interpretations.
        DownloadError: If a sequence is new and ESM-2 cannot be downloaded.

    Example:
        >>> predict("TOMM20")["locations"].tolist()
        ['Mitochondrion']
    """
    model = _open_model(model)
    request = QueryReader(model, organism, id_column, sheet).read_object(queries)
    predictions = PredictedList.from_request(model, request, sequence_only=sequence_only)
    table = join_list_cells(predictions.table)
    table.attrs["notes"] = request.notes + predictions.list_warnings(model.identifiers.organism)
    return table if request.index is None else table.set_axis(request.index)


def compute_enrichment(
    queries: QuerySource,
    background: QuerySource | None = None,
    *,
    organism: str | int | None = None,
    id_column: str | None = None,
    sheet: str | None = None,
    model: ModelSource = None,
    sequence_only: bool = False,
) -> pd.DataFrame:
    """Test which compartments a list of proteins is enriched in.

    Args:
        queries: Anything that `predict` takes, or rows that it returned.
        background: The same, for the proteins that could have been in the list. None selects
            every protein of the list's organism that has a prediction.
        organism: As in `predict`, for both lists.
        id_column: As in `predict`, for `queries`.
        sheet: As in `predict`, for `queries`.
        model: As in `predict`.
        sequence_only: As in `predict`. For rows that it returned, pass the value that it got.

    Returns:
        A row for each class, by ascending `p_value`: `class`, `proteins`, `expected`, `fold`,
        `background`, `p_value` and `corrected_p`. Its `attrs["background"]` describes the
        background.

    Raises:
        InputError: If an input cannot be read, no query or no background protein matches, the
            lists are of different organisms, or the background has no protein outside the list.
        DownloadError: If a sequence is new and ESM-2 cannot be downloaded.
    """
    from subloc.core.analysis.enrichment import compute_list_enrichment

    model = _open_model(model)
    reader = QueryReader(model, organism, id_column, sheet)
    tested = _predict_list(model, reader, queries, sequence_only)
    reference = None
    if background is not None:
        reference = _predict_list(
            model, reader.create_background_reader(tested.request), background, sequence_only
        )
    enrichment = compute_list_enrichment(model, tested, reference, sequence_only=sequence_only)
    enrichment.table.attrs["background"] = enrichment.background_description
    return enrichment.table


def _open_model(source: ModelSource) -> Model:
    if isinstance(source, Model):
        return source
    return find_model(None if source is None else os.fspath(source))


def _predict_list(
    model: Model, reader: QueryReader, source: QuerySource, sequence_only: bool
) -> PredictedList:
    if isinstance(source, pd.DataFrame) and set(LEADING_COLUMNS) <= set(source.columns):
        model_organism = model.identifiers.organism
        organism = parse_organism(reader.organism, model_organism) if reader.organism else None
        return PredictedList.from_table(model, source, organism)
    return PredictedList.from_request(
        model, reader.read_object(source), sequence_only=sequence_only
    )
