"""Fixtures that render a page with Streamlit's AppTest."""

import pytest
from streamlit.testing.v1 import AppTest


def render_page_script(title):
    from subloc.dashboard.app import show_page
    from subloc.storage.workspace import Workspace

    show_page(Workspace.from_environment(), title)


@pytest.fixture
def open_page(monkeypatch):
    """Return a function that renders a page in a CLI's workspace, and asserts no errors."""

    def open_page(cli, title, **query_params):
        monkeypatch.setenv("SUBLOC_HOME", str(cli.home))
        monkeypatch.setenv("SUBLOC_LOCAL", "1")
        page = AppTest.from_function(render_page_script, args=[title], default_timeout=60)
        page.query_params = query_params
        page.run()
        assert not page.exception
        assert not page.error
        return page

    return open_page


@pytest.fixture
def expand_tables():
    """Return a function that opens a page's collapsed tables and reruns it."""

    def expand_tables(page):
        for key in list(page.session_state):
            if key.startswith("table-"):
                page.session_state[key] = True
        return page.run()

    return expand_tables


@pytest.fixture
def join_text():
    """Return a function that joins the text of page elements."""
    return lambda elements: " ".join(element.value for element in elements)
