"""The dashboard, served by `subloc dashboard` and driven in Chromium."""

import re
import shutil
import subprocess
from contextlib import contextmanager
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from subloc.dashboard.app import PREDICTOR_PAGES, STUDY_PAGES
from subloc.flows.servers.processes import find_free_port
from subloc.storage import database
from subloc.storage.models import BUNDLED_MODEL
from subloc.storage.schema import list_run_tables
from subloc.storage.workspace import Workspace

CHARTS_RENDERED_SCRIPT = """() =>
    document.querySelector("[data-test-script-state=notRunning] .main-svg text")
    && !document.querySelector("[data-testid=stPlotlyChart]:not(:has(.main-svg text))")"""
UNREADABLE_LABELS_SCRIPT = """async () => {
    await document.fonts.ready;
    await new Promise(done => requestIdleCallback(done));
    return [...document.querySelectorAll(".main-svg text")].filter(label => {
        const box = label.getBoundingClientRect();
        const frame = label.closest(".js-plotly-plot").getBoundingClientRect();
        const outside = box.left < frame.left - 1 || box.right > frame.right + 1;
        return box.width && (outside || box.height < 7);
    }).map(label => label.textContent);
}"""
PAGE_RENDERED_SCRIPT = """title =>
    document.querySelector("[data-test-script-state=notRunning] h1")?.innerText.trim() === title
    && !document.querySelector("[data-testid=stSkeleton], [data-stale=true]")
    && !document.querySelector("[data-testid=stPlotlyChart]:not(:has(.main-svg text))")"""
VIEW_SCRIPT = """() => {
    const select = selector => [...document.querySelectorAll(selector)];
    return {
        text: select("[data-testid=stMarkdownContainer], [data-testid=stCaptionContainer]")
            .filter(element => element.checkVisibility() && !element.closest("[role=tooltip]"))
            .map(element => element.textContent),
        inputs: select("input").map(input => [input.value, input.checked]),
        tags: select("[data-testid=stMultiSelect]").map(element => element.textContent),
        expanders: select("details").map(element => element.open),
        figures: select(".js-plotly-plot")
            .map(plot => JSON.stringify([plot.data, plot.layout.annotations?.map(a => a.text)])),
    };
}"""
CONTROL_TYPES = (
    "Checkbox",
    "Expander",
    "MultiSelect",
    "NumberInput",
    "Radio",
    "Selectbox",
    "Slider",
    "TextArea",
    "TextInput",
)
CONTROL_SELECTOR = ", ".join(
    [*(f"[data-testid=st{name}]" for name in CONTROL_TYPES), ".st-key-protein .stDataFrame"]
)
CONTROL_NAMES_SCRIPT = """controls => controls.map(control =>
    [control.dataset.testid, control.querySelector("label, summary p")?.textContent ?? ""])"""
SCROLL_SCRIPT = """element => {
    element.scrollIntoView({block: "center", behavior: "instant"});
    return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
}"""
SIDEBAR_CONTROLS = {
    ("stSelectbox", "Model", 0),
    ("stSelectbox", "Run", 0),
    ("stRadio", "Protocol", 0),
}
INPUT_MODE_CONTROL = ("stRadio", "Input", 0)


@contextmanager
def open_dashboard(cli, page):
    with cli.start(
        "dashboard", "--port", find_free_port(), stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            page.goto(server.stdout.readline().split()[-1])
            yield
        finally:
            server.terminate()


def test_navigation_keeps_protocol_and_download_matches_cli(study_cli, page):
    with open_dashboard(study_cli, page):
        page.get_by_role("link", name="Overview").click()
        page.get_by_text("paper (optimistic)").click()
        expect(page.get_by_text("Optimistic, and only for comparison")).to_be_visible()
        for title in list(STUDY_PAGES)[1:-2]:
            page.get_by_role("link", name=title).click()
            expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
            expect(page.locator(".js-plotly-plot").first).to_be_visible()
            expect(page.get_by_role("radio", name="paper (optimistic)")).to_be_checked()
        expect(page.get_by_text("The numbers")).to_have_count(1)  # the last page's is removed
        page.get_by_text("The numbers").click()
        expect(page.get_by_role("button", name="Download as TSV")).to_be_visible()
        page.get_by_role("link", name="Predict").click()
        page.get_by_label("Gene, accession or sequence").fill("TOMM20")
        page.keyboard.press("Enter")
        expect(page.get_by_text("TOMM20 (Q15388): Mitochondrion")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Download as TSV").click()
        assert download.value.path().read_text() == study_cli("predict", "TOMM20").stdout


def test_figures_are_legible_on_mobile_viewport_and_export_as_svg(study_cli, page):
    page.set_viewport_size({"width": 390, "height": 800})
    with open_dashboard(study_cli, page):
        base_url = page.url.rstrip("/")
        for path in ("?protein=TP53", "overview", "features", "baselines", "audit", "classifiers"):
            page.goto(f"{base_url}/{path}")
            page.wait_for_function(CHARTS_RENDERED_SCRIPT)
            assert page.evaluate(UNREADABLE_LABELS_SCRIPT) == [], path
        confusion_matrix = page.locator(".js-plotly-plot").last
        confusion_matrix.hover()
        with page.expect_download() as download:
            confusion_matrix.locator("[data-title^='Download plot']").dispatch_event("click")
        svg = ElementTree.parse(download.value.path()).getroot()
        assert svg.tag.endswith("svg")
        assert "Peroxisome" in svg.itertext()


@pytest.mark.slow
def test_label_upload_shows_import_report_and_study_failure(empty_cli, tmp_path, page):
    (tmp_path / "my labels.csv").write_text("Gene;Location\nTP53;Core\nCAT;Sap\nNOTAGENE;Sap\n")
    with open_dashboard(empty_cli, page):
        page.get_by_role("link", name="Your data").click()
        page.locator("input[type=file]").set_input_files(tmp_path / "my labels.csv")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("What became of each row")).to_be_visible()
        assert "NOTAGENE" in (empty_cli.home / "datasets/my-labels/import_report.tsv").read_text()
        page.get_by_role("button", name="Start a quick study").click()
        expect(page.get_by_text("A study needs two classes")).to_be_visible(timeout=120_000)
        expect(page.get_by_text("It failed")).to_be_visible()


@pytest.fixture
def linked_cli(study_cli_copy):
    """A workspace with three runs and two models, so that every selector has another option."""
    workspace = Workspace(study_cli_copy.home)
    with database.open_writer(workspace) as connection:
        [(run_id,)] = connection.execute("SELECT run_id FROM runs").fetchall()
        for copy_id in ("copy-1", "copy-2"):
            for table in list_run_tables(connection):
                connection.execute(
                    f"INSERT INTO {table} SELECT * REPLACE (? AS run_id) FROM {table} "
                    "WHERE run_id = ?",
                    [copy_id, run_id],
                )
    workspace.models.mkdir(exist_ok=True)
    shutil.copy(BUNDLED_MODEL, workspace.models / "copy.subloc")
    return study_cli_copy


def wait_until_rendered(page, title):
    page.wait_for_function(PAGE_RENDERED_SCRIPT, arg=title, timeout=120_000)


def navigate_to(page, title):
    page.get_by_role("link", name=title).click()
    wait_until_rendered(page, title)


def list_controls(page):
    """Return each control's locator, by its type, its label and its index among equal ones."""
    controls, locators = page.locator(CONTROL_SELECTOR), {}
    names = controls.evaluate_all(CONTROL_NAMES_SCRIPT)
    for index, name in enumerate(names):
        locators[*name, names[:index].count(name)] = controls.nth(index)
    return locators


def change_control(page, control, control_type, label):
    control.evaluate(SCROLL_SCRIPT)  # a scroll event after the click would close a dropdown
    match control_type:
        case "stRadio":
            control.locator("label:has(input:not(:checked))").last.click()
        case "stSelectbox" | "stMultiSelect":
            control.get_by_role("combobox").click()
            name = {"Organism": "mouse", "Places": "Cytoplasm"}.get(label)
            page.get_by_role("option", name=name, selected=False).first.click()
            if control_type == "stMultiSelect":
                page.keyboard.press("Escape")
        case "stTextInput":
            control.get_by_role("textbox").fill("Tomm20")
            page.keyboard.press("Enter")
        case "stSlider":
            control.get_by_role("slider").press("ArrowLeft")
        case "stCheckbox" | "stExpander":
            control.locator("label, summary").first.click()
        case "stDataFrame":
            control.locator(".dvn-scroller").click(position={"x": 16, "y": 88}, delay=50)
        case _:
            pytest.fail(f"No action is defined for {control_type} {label!r}")


def change_linked_control(page, title, name):
    """Change the control, and assert that the URL changes."""
    previous_url = page.url
    change_control(page, list_controls(page)[name], *name[:2])
    expect(page, f"{title}: {name}").not_to_have_url(previous_url, timeout=60_000)
    wait_until_rendered(page, title)


def assert_link_opens_same_view(sender, recipient, title):
    recipient.goto(sender.url)
    wait_until_rendered(recipient, title)
    for _ in range(50):  # the client can still be drawing after the script has finished
        if (view := recipient.evaluate(VIEW_SCRIPT)) == sender.evaluate(VIEW_SCRIPT):
            break
        recipient.wait_for_timeout(200)
    assert view == sender.evaluate(VIEW_SCRIPT), sender.url
    assert recipient.url == sender.url
    assert recipient.get_by_test_id("stException").count() == 0


@pytest.mark.slow
def test_link_reproduces_every_control_of_every_page(linked_cli, page):
    recipient, all_changed = page.context.browser.new_page(), set()
    with open_dashboard(linked_cli, page):
        for title in PREDICTOR_PAGES | STUDY_PAGES:
            navigate_to(page, title)
            # The sidebar keeps its changed values. The input mode hides controls, so it is last.
            changed = {INPUT_MODE_CONTROL, *(SIDEBAR_CONTROLS & all_changed)}
            while name := next((each for each in list_controls(page) if each not in changed), None):
                change_linked_control(page, title, name)
                changed.add(name)
            assert_link_opens_same_view(page, recipient, title)
            if title == "Predict":
                change_linked_control(page, title, INPUT_MODE_CONTROL)
                assert_link_opens_same_view(page, recipient, title)
            if title == "Atlas":
                assert "protein=" in page.url
            all_changed |= changed
    assert all_changed > SIDEBAR_CONTROLS
    assert {"Explain", "The other run", "The numbers"} <= {label for _, label, _ in all_changed}


@pytest.mark.slow
def test_back_undoes_one_action_per_press(study_cli, page):
    with open_dashboard(study_cli, page):
        wait_until_rendered(page, "Predict")
        initial_url = page.url
        navigate_to(page, "Protein maps")
        expect(page).to_have_url(re.compile(r"maps\?run=.+&protocol=strict&features=combined$"))
        search_box = page.get_by_label("Find a gene")
        for gene in ("TP53", "CAT"):
            search_box.fill(gene)
            # The click commits the text too, so two changes arrive in quick succession.
            page.get_by_text("all" if gene == "CAT" else "network", exact=True).first.click()
            expect(page).to_have_url(re.compile(f"features=(?!combined).+&genes={gene}$"))
        expect(page).to_have_url(re.compile("features=all&genes=CAT$"))
        search_box.fill("ALB")
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile("genes=ALB$"))
        navigate_to(page, "Baselines")
        expect(page).to_have_url(re.compile(r"baselines\?run=[^&]+&protocol=strict$"))
        page.go_back()
        expect(search_box).to_have_value("ALB")
        wait_until_rendered(page, "Protein maps")
        page.go_back()
        expect(search_box).to_have_value("CAT")

        page.goto(initial_url)
        wait_until_rendered(page, "Predict")
        navigate_to(page, "Overview")
        expect(page).to_have_url(re.compile("run="))
        page.go_back()
        wait_until_rendered(page, "Predict")
        assert page.url == initial_url
