import pytest

from subloc.dashboard import app
from subloc.dashboard.text_formatting import (
    PAGE_CONTROL_NAMES,
    escape_markdown,
    substitute_control_names,
)


def test_escape_markdown_escapes_links_and_headings():
    assert escape_markdown("![a](b)\n# c") == r"\!\[a\]\(b\) \# c"


@pytest.mark.parametrize(
    ("page_title", "parameter", "expected"),
    [
        ("Predict", "id_column", "“Column of ids”"),
        ("Your data", "id_column", "--id-column"),
        ("Your data", "label_column", "“Column of locations”"),
        ("Overview", "label_column", "--label-column"),
        ("Predict", "download_files", "`subloc download`"),
    ],
)
def test_substitute_control_names_prefers_page_control(page_title, parameter, expected):
    assert substitute_control_names(f"Use `{parameter}`.", page_title) == f"Use {expected}."


def test_page_control_names_are_keyed_by_registered_titles():
    assert set(PAGE_CONTROL_NAMES) <= {*app.PREDICTOR_PAGES, *app.STUDY_PAGES, *app.LOCAL_PAGES}
