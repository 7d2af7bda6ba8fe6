"""Escaping of untrusted text, and substitution of control names in messages from core."""

import html
import re

from subloc.core.errors import rename_parameters
from subloc.option_names import OPTION_NAMES

PAGE_CONTROL_NAMES = {
    "Predict": {"id_column": "“Column of ids”", "organism": "“Organism”", "sheet": "“Sheet”"},
    "The paper's model": {"organism": "“Organism”"},
    # `base` is omitted: messages ask for the value "none", which "Base dataset" does not offer.
    "Your data": {
        "label_column": "“Column of locations”",
        "labels": "the uploaded file",
        "sheet": "“Sheet”",
    },
}
"""By page title, the controls that take precedence over OPTION_NAMES."""


def get_control_names(page_title: str) -> dict[str, str]:
    return OPTION_NAMES | PAGE_CONTROL_NAMES.get(page_title, {})


def substitute_control_names(message: str, page_title: str = "") -> str:
    """Return `message` with each parameter replaced by the page's control, or else its option."""
    return rename_parameters(message, get_control_names(page_title))


def format_message(message: str, page_title: str = "") -> str:
    """Return a message from core as escaped Markdown, with control names substituted."""
    return escape_markdown(substitute_control_names(message, page_title))


def escape_markdown(text: str) -> str:
    """Return `text` on one line, with Markdown syntax escaped and autolinking disabled.

    Streamlit links a URL or an email address even if it is escaped, so a word joiner is inserted
    into each.
    """
    unlinked = re.sub(r"(?i):(?=//)|www(?=\.)|@", "\\g<0>\N{WORD JOINER}", " ".join(text.split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", unlinked)


def escape_plotly_text(text: str) -> str:
    """Return `text` with HTML escaped, since Plotly interprets a subset of HTML in labels."""
    return html.escape(text, quote=False)
