import pytest
from streamlit.testing.v1 import AppTest


def render_cancel_button():
    from subloc.dashboard.components.background_job import show_cancel_button
    from subloc.storage.workspace import Workspace

    show_cancel_button(Workspace.from_environment(), "id")


@pytest.mark.parametrize(("local_flag", "button_count"), [("1", 1), ("", 0)])
def test_cancel_button_requires_local_dashboard(tmp_path, monkeypatch, local_flag, button_count):
    monkeypatch.setenv("SUBLOC_HOME", str(tmp_path))
    monkeypatch.setenv("SUBLOC_LOCAL", local_flag)
    page = AppTest.from_function(render_cancel_button, default_timeout=60).run()
    assert (len(page.exception), len(page.button)) == (0, button_count)
