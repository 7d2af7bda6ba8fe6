"""The implementation of `subloc predict` and `subloc explain`, without Prefect or a workspace."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from subloc.core.analysis.layouts import TableAppender, convert_to_deeploc
from subloc.core.analysis.summaries import PredictedList, format_status_counts
from subloc.core.errors import InputError
from subloc.core.predictor.model import Model
from subloc.core.queries.reader import QueryReader, Request
from subloc.flows.cli.outputs import OutputOptions, infer_format, open_output
from subloc.option_names import OPTION_NAMES
from subloc.storage.exports.tables import check_xlsx_size, write_table
from subloc.storage.models import PAPER, find_model
from subloc.storage.workspace import Workspace

if TYPE_CHECKING:
    from subloc.storage.paper_model import StoredPaperModel

MAX_EXPLAINED_QUERIES = 200


def open_model(name: str | None, run_id: str | None, device: str) -> Model | StoredPaperModel:
    if name == PAPER or (run_id and not name):
        from subloc.storage.paper_model import StoredPaperModel

        return StoredPaperModel.from_workspace(Workspace.from_environment(), run_id)
    if run_id:
        raise InputError(f"--run goes with --model {PAPER}.")
    return find_model(name, device=device)


def write_predictions(
    model: Model | StoredPaperModel,
    reader: QueryReader,
    arguments: Sequence[str],
    outputs: OutputOptions,
    *,
    background_path: str | None,
    sequence_only: bool,
) -> None:
    outputs.validate([*arguments, background_path or ""])
    needs_enrichment = bool(background_path or outputs.enrichment_path or outputs.report_path)
    if needs_enrichment and not isinstance(model, Model):
        raise InputError(f"Enrichment and reports need the predictor, not --model {PAPER}.")
    if background_path and not os.path.exists(background_path):
        raise InputError(f"Cannot read {background_path}: there is no such file.")
    request = _read_request(reader, arguments)
    background = None
    if background_path:
        background = _read_request(reader.create_background_reader(request), [background_path])
    if outputs.table_format == "xlsx":
        check_xlsx_size(len(request.queries))
    apply_layout = _select_layout(model, request, outputs)
    batches: list[pd.DataFrame] = []

    def predict_with_progress() -> Iterator[pd.DataFrame]:
        for batch in model.predict_batches(request.queries, sequence_only=sequence_only):
            batches.append(batch)
            yield apply_layout(batch)
            if (done_count := batch.index[-1] + 1) < len(request.queries) and sys.stderr.isatty():
                print(f"{done_count:,} of {len(request.queries):,}", end="\r", file=sys.stderr)

    with open_output(outputs.table_path) as stream:
        write_table(predict_with_progress(), stream, outputs.table_format)
    predictions = PredictedList(request, pd.concat(batches))
    warnings = predictions.list_warnings(model.identifiers.organism)
    _print_messages(*(f"Warning: {warning}" for warning in warnings))
    _print_messages(f"{format_status_counts(predictions.table)} (model {model.name})")
    # The table is written first: if enrichment fails, its notes give each query's cause.
    if needs_enrichment and isinstance(model, Model):
        _write_enrichment(model, predictions, background, outputs, sequence_only)


def write_explanations(
    model: Model, reader: QueryReader, arguments: Sequence[str], *, scan: bool, sequence_only: bool
) -> None:
    from subloc.core.analysis.attribution import Explanation, list_reasons

    request = _read_request(reader, arguments)
    predictions = PredictedList.from_request(model, request, sequence_only=sequence_only)
    tables = []
    for query, locations in zip(request.queries, predictions.table["locations"], strict=True):
        if query.status != "ok" or query.ortholog:
            _print_messages(f"{query.query}: {query.note}")
        if query.status == "ok":
            explanation = Explanation.from_query(model, query, sequence_only=sequence_only)
            tables.append(list_reasons(explanation, locations, scan=scan))
            tables[-1].insert(0, "query", query.query)
    if not tables:
        raise InputError("There is nothing to explain.")
    write_table(tables, sys.stdout.buffer, "tsv")


def _read_request(reader: QueryReader, arguments: Sequence[str]) -> Request:
    request = reader.read_arguments(arguments, sys.stdin.buffer).rename_parameters(OPTION_NAMES)
    _print_messages(*request.notes)
    return request


def _select_layout(
    model: Model | StoredPaperModel, request: Request, outputs: OutputOptions
) -> Callable[[pd.DataFrame], pd.DataFrame]:
    match outputs.layout:
        case "appended":
            return TableAppender(request.sheet, parse_numbers=outputs.table_format == "xlsx").append
        case "deeploc":
            return partial(convert_to_deeploc, classes=model.classes)
        case "standard":
            return lambda batch: batch


def _write_enrichment(
    model: Model,
    predictions: PredictedList,
    background_request: Request | None,
    outputs: OutputOptions,
    sequence_only: bool,
) -> None:
    from subloc.core.analysis.enrichment import compute_list_enrichment
    from subloc.storage.exports.report import render_report

    background = None
    if background_request:
        background = PredictedList.from_request(
            model, background_request, sequence_only=sequence_only
        )
    try:
        enrichment = compute_list_enrichment(
            model, predictions, background, sequence_only=sequence_only
        )
    except InputError as error:
        paths = " or ".join(map(str, filter(None, (outputs.enrichment_path, outputs.report_path))))
        outcome = "The table of predictions was written" + (f", but not {paths}." if paths else ".")
        raise InputError(f"{error} {outcome}") from error
    _print_messages(
        f"{enrichment.format_summary()} The background is {enrichment.background_description}."
    )
    if outputs.enrichment_path:
        with open_output(outputs.enrichment_path) as stream:
            write_table([enrichment.table], stream, infer_format(outputs.enrichment_path))
    if outputs.report_path:
        with open_output(outputs.report_path) as stream:
            stream.write(render_report(model, predictions, enrichment).encode())


def _print_messages(*messages: str) -> None:
    for message in messages:
        print(message, file=sys.stderr)
