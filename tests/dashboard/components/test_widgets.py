from streamlit.testing.v1 import AppTest

from subloc.dashboard.text_formatting import escape_markdown


def render_report_script():
    import pandas as pd

    from subloc.dashboard.components.widgets import show_import_report

    outcomes = ["kept", "note: Pass `aliases`."]
    show_import_report(pd.DataFrame({"file": "labels", "outcome": outcomes, "rows": [1, None]}))


def test_import_report_note_names_command_line_option():
    page = AppTest.from_function(render_report_script, default_timeout=60).run()
    assert page.caption[0].value == escape_markdown("labels: Pass --aliases.")
