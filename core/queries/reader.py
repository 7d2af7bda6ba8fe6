"""The query reader that the command line, the dashboard and the Python API share.

It decodes and parses each source, then resolves all queries together, under one organism.
"""

import io
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any, Self

import pandas as pd

from subloc.core.datasets.organisms import ORGANISMS, UNIDENTIFIED, Organism, parse_organism
from subloc.core.errors import InputError, rename_parameters
from subloc.core.formats.cell_values import convert_to_text
from subloc.core.formats.input_file import InputFile
from subloc.core.queries.lists import ParsedInput, parse_query, split_items
from subloc.core.queries.organism_detection import list_other_indexes
from subloc.core.queries.resolution import ProteinCatalog, ResolvedQuery, resolve_queries
from subloc.core.queries.sheets import Sheet
from subloc.core.queries.table_parsing import parse_table
from subloc.core.queries.text_parsing import parse_text

MAX_QUERIES, MAX_QUERY_BYTES = 2_000_000, 500_000_000
PATH_PATTERN = re.compile(r"[/\\]|\.[a-z]{2,8}$", re.IGNORECASE)

type QuerySource = str | int | os.PathLike[str] | pd.DataFrame | Iterable[Any]


@dataclass(frozen=True, eq=False)
class Request:
    queries: list[ResolvedQuery]
    notes: list[str]
    """The interpretation that was chosen, for the user."""
    organism: Organism | None
    sheet: Sheet | None
    """The user's table, if each of its rows is one query."""
    index: pd.Index | None = None
    """Each query's label in the Series or DataFrame that it came from."""

    def rename_parameters(self, control_names: Mapping[str, str]) -> Self:
        """Return the request with an interface's names for the parameters in its notes."""
        queries = [
            each._replace(note=rename_parameters(each.note, control_names))
            if "`" in each.note
            else each
            for each in self.queries
        ]
        notes = [rename_parameters(note, control_names) for note in self.notes]
        return replace(self, queries=queries, notes=notes)


@dataclass(frozen=True)
class QueryReader:
    catalog: ProteinCatalog
    organism: str | int | None = None
    id_column: str | None = None
    sheet: str | None = None
    max_queries: int = MAX_QUERIES

    def create_background_reader(self, request: Request) -> Self:
        """Return a reader for the background of `request`, which must be of the same organism."""
        is_registered = request.organism in ORGANISMS and any(q.ortholog for q in request.queries)
        organism = request.organism.name if request.organism and is_registered else self.organism
        return replace(self, organism=organism, id_column=None, sheet=None)

    def read_file(self, input_file: InputFile) -> Request:
        return self._resolve_inputs([self._parse_file(input_file)])

    def read_arguments(self, arguments: Sequence[str], stdin: IO[bytes]) -> Request:
        """Read a command's arguments: identifiers, sequences, paths, and `-` for `stdin`."""
        inputs = []
        items = split_items([argument.strip() for argument in arguments], self.catalog.identifiers)
        for argument, names in zip(arguments, items, strict=True):
            if argument == "-":
                inputs.append(
                    self._parse_file(InputFile.from_stream(stdin, "The input", MAX_QUERY_BYTES))
                )
            elif self._is_path(argument, names):
                inputs.append(
                    self._parse_file(InputFile.from_path(Path(argument), MAX_QUERY_BYTES))
                )
            else:
                inputs.append(ParsedInput(list(map(parse_query, names))))
        return self._resolve_inputs(inputs)

    def read_object(self, source: QuerySource) -> Request:
        """Read text, a path or a DataFrame, or else a collection with one query for each item."""
        if isinstance(source, str) and "\n" not in source:
            [names] = split_items([source.strip()], self.catalog.identifiers)
            source = Path(source) if self._is_path(source, names) else source
        if isinstance(source, os.PathLike):
            return self.read_file(InputFile.from_path(Path(source).expanduser(), MAX_QUERY_BYTES))
        if isinstance(source, str | bytes):
            stream = io.BytesIO(source.encode() if isinstance(source, str) else source)
            return self.read_file(InputFile.from_stream(stream, "The input", MAX_QUERY_BYTES))
        if isinstance(source, pd.DataFrame):
            return self._read_frame(source)
        items = list(source) if pd.api.types.is_list_like(source) else [source]  # type: ignore[arg-type]
        texts = convert_to_text(pd.Series(items, dtype=object)).tolist()
        request = self._resolve_inputs([ParsedInput(list(map(parse_query, texts)))])
        return replace(request, index=source.index) if isinstance(source, pd.Series) else request

    def _read_frame(self, frame: pd.DataFrame) -> Request:
        has_row_names = not isinstance(frame.index, pd.RangeIndex)
        table = frame.reset_index(allow_duplicates=True) if has_row_names else frame
        if has_row_names and frame.index.names == [None]:
            table = table.set_axis(["index", *frame.columns], axis=1)
        parsed = parse_table(
            Sheet.from_frame(table, "the DataFrame"), self.catalog.identifiers, self.id_column
        )
        return replace(
            self._resolve_inputs([parsed]), index=frame.index[[q.row_index for q in parsed.queries]]
        )

    def _is_path(self, text: str, list_items: list[str]) -> bool:
        """Return whether `text` is a path, and not a name (TRAV36/DV7) or a list (SDHA/CS)."""
        if os.path.exists(text) and not os.path.isdir(text):
            return True
        has_extension = re.search(
            r"\.(txt|[ct]sv|xlsx?|fa|faa|fasta|gz|zip|parquet|gmt)$", text.lower()
        )
        is_list = len(list_items) > 1
        return bool(
            has_extension or (PATH_PATTERN.search(text) and not is_list and not self._is_name(text))
        )

    def _is_name(self, text: str) -> bool:
        indexes = [self.catalog.identifiers, *list_other_indexes(self.catalog.identifiers).values()]
        return any(index.is_known(text) for index in indexes)

    def _parse_file(self, input_file: InputFile) -> ParsedInput:
        input_file = replace(input_file, sheet_name=self.sheet)
        identifiers, parsed = self.catalog.identifiers, None
        if input_file.is_text and not (self.id_column or self.sheet):
            parsed = parse_text(input_file, identifiers)
        if parsed is None:
            sheet = Sheet.from_file(input_file, identifiers, column_name=self.id_column)
            parsed = parse_table(sheet, identifiers, self.id_column)
        if not parsed.queries:
            raise InputError(f"{input_file.name} contains no identifier.")
        return parsed

    def _resolve_inputs(self, inputs: Sequence[ParsedInput]) -> Request:
        queries = [query for parsed in inputs for query in parsed.queries]
        if len(queries) > self.max_queries:
            raise InputError(
                f"{len(queries):,} queries are over the limit of {self.max_queries:,}."
            )
        model_organism = self.catalog.identifiers.organism
        organism = parse_organism(self.organism, model_organism) if self.organism else None
        resolved, organisms = resolve_queries(queries, self.catalog, organism)
        notes = [note for parsed in inputs for note in parsed.notes]
        if organisms != [model_organism] and organisms[0]:
            notes.append(
                _describe_organisms([each or UNIDENTIFIED for each in organisms], resolved)
            )
        return Request(resolved, notes, organisms[0], inputs[0].sheet if len(inputs) == 1 else None)


def _describe_organisms(organisms: list[Organism], resolved: Sequence[ResolvedQuery]) -> str:
    names = " or ".join(organism.name for organism in organisms)
    if not any(query.ortholog for query in resolved):
        return (
            f"The identifiers are of {names}, and none can be predicted. Give their sequences, or "
            "set `organism`."
        )
    if len(organisms) > 1:
        return (
            f"The identifiers are of {names}, with the same human orthologs. Set `organism` to "
            "fill in their accessions and taxon."
        )
    return f"The identifiers are of {names}, and are predicted through their human orthologs."
