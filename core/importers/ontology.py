"""Import of the Gene Ontology from an OBO file."""

import io
import re
from typing import Any

import pandas as pd
from obonet.read import get_sections

from subloc.core.datasets.annotations import GO_ID_PATTERN, normalize_aspects
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.report import ImportReport


def read_obo(input_file: InputFile, report: ImportReport) -> dict[str, pd.DataFrame]:
    """Return the parts `go_terms` and `go_parents`.

    Obsolete terms are kept, and each `alt_id` gets the name, aspect and parents of its term.
    """
    term_rows, parent_rows = [], []
    for stanza in _parse_term_stanzas(input_file):
        parents = _extract_parents(stanza)
        for value in filter(None, [stanza["id"], *stanza.get("alt_id", [])]):
            go_id = value.split()[0]
            term_rows.append((go_id, stanza.get("name", ""), stanza.get("namespace", "")))
            parent_rows += [(go_id, parent) for parent in parents]
    terms = pd.DataFrame(term_rows, columns=["go_id", "name", "aspect"], dtype=str)
    terms["aspect"] = normalize_aspects(terms["aspect"])
    has_aspect = terms["aspect"] != ""
    report.add_count(input_file.name, "read", len(terms))
    report.add_dropped(input_file.name, "not of GO's three aspects", terms["go_id"][~has_aspect])
    if not has_aspect.any():
        raise InputError(f"{input_file.name} is an ontology, but not the Gene Ontology.")
    return {
        "go_terms": terms[has_aspect],
        "go_parents": pd.DataFrame(parent_rows, columns=["go_id", "parent"], dtype=str),
    }


def _parse_term_stanzas(input_file: InputFile) -> list[dict[str, Any]]:
    """Return the tags of each [Term] stanza that has an id."""
    # obonet requires a header, only tag lines, and blank lines between stanzas but not in them.
    text = re.sub(r"(?m)^(?!\[|.+:).*\n", "", input_file.decode_text() + "\n")
    text = "format-version: 1.2\n" + re.sub(r"(?m)^\[", "\n[", text)
    try:
        _, terms, _, _ = get_sections(io.StringIO(text))
    except ValueError as error:
        reason = " ".join(str(error).split())[:200]
        raise InputError(f"{input_file.name} is not a valid OBO file: {reason}") from error
    return [term for term in terms if term.get("id")]


def _extract_parents(stanza: dict[str, Any]) -> list[str]:
    """Return the GO ids of the stanza's is_a and part_of parents."""
    matches = [
        *(re.match(rf"({GO_ID_PATTERN})", value) for value in stanza.get("is_a", [])),
        *(
            re.match(rf"part_of +({GO_ID_PATTERN})", value)
            for value in stanza.get("relationship", [])
        ),
    ]
    return [match[1] for match in matches if match]
