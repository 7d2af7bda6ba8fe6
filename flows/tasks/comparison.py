"""Comparison of the baselines and of external tools with the paper's model, on the same folds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from subloc.core.baselines.external_tools import ToolResults, read_tool_results
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.locations import PARENT_CLASSES, LocationRules
from subloc.core.evaluation.metrics import evaluate_predictions
from subloc.core.evaluation.protocols import get_class_names
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.report import ImportReport
from subloc.core.settings import ProtocolName
from subloc.flows.execution.progress import log_message
from subloc.flows.tasks.baselines import BASELINES, BaselineResult
from subloc.flows.tasks.features import FeatureVariant, StudyData
from subloc.flows.tasks.selection import Sweeps

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run


def read_external_tools(run: Run, data: StudyData) -> dict[str, ToolResults]:
    """Return each tool's results by name. Call it early, so that an invalid file fails fast."""
    if not (paths := dict.fromkeys(run.settings.baselines.tools)):
        return {}
    identifiers = IdentifierIndex.from_proteins(
        data.benchmark.read_table("proteins"), data.benchmark.read_table("aliases")
    )
    rules = LocationRules(run.dataset.files["location_classes"])
    classes = get_class_names(data.first_cohort.read_table("cohort")).tolist()
    tools: dict[str, ToolResults] = {}
    for path in map(Path, paths):
        input_file, report = InputFile.from_path(path.expanduser()), ImportReport()
        name = Path(path.name.removesuffix(".gz")).stem
        name = f"{name} ({len(tools) + 1})" if name in tools else name
        tools[name] = read_tool_results(input_file, identifiers, rules, classes, report)
        run.record_input_file(input_file, report)
    return tools


def score_baselines(
    run: Run, data: StudyData, sweeps: Sweeps, tools: Mapping[str, ToolResults]
) -> None:
    """Run the baselines in the settings, and record their scores and those of `tools`."""
    comparisons = [_start_comparison(run, data, sweeps, protocol) for protocol in data.cohorts]
    for comparison in comparisons:
        for tool_name, tool in tools.items():
            comparison.record_tool(tool_name, tool)
    for name, baseline in BASELINES.items():
        if name in run.settings.baselines.methods:
            result = baseline.compute_result(run, data)
            if not result.predictions:
                log_message(f"{name}: {result.note}")
            for comparison in comparisons:
                comparison.record_baseline(baseline.features, name, result)


@dataclass(frozen=True)
class ProtocolComparison:
    """Records the predictions and scores of methods under one protocol."""

    run: Run
    protocol: ProtocolName
    cohort: pd.DataFrame
    """Has the predictions of the paper's model in `reference`, if that model was scored."""

    def record_baseline(self, features: str, name: str, result: BaselineResult) -> None:
        if not result.predictions:
            self._add_rows("baselines", pd.DataFrame({"note": [result.note]}), features, name)
            return
        classes = get_class_names(self.cohort)
        predicted = classes.reindex(result.predictions[self.protocol], fill_value="").to_numpy()
        predictions = self.cohort.assign(predicted=predicted)
        self._record_predictions(features, name, predictions, result.note)

    def record_tool(self, name: str, tool: ToolResults) -> None:
        """Score `tool` on the proteins and classes that it shares with the cohort."""
        table = self.cohort.assign(predicted=self.cohort["accession"].map(tool.predictions))
        table = table[table["class"].isin(tool.classes) & table["predicted"].notna()]
        if table.empty:
            note = "Not run: it has none of the studied proteins."
            self.record_baseline("tool", name, BaselineResult({}, note))
            return
        if "reference" in table:
            parents = {
                child: parent
                for child, parent in PARENT_CLASSES.items()
                if child not in tool.classes
            }
            table = table.assign(reference=table["reference"].replace(parents))
        note = (
            f"On the {len(table):,} proteins and {table['class'].nunique()} classes that both "
            "sides cover. It may have been trained on them, and may choose among fewer classes "
            "than the paper's model."
        )
        self._record_predictions("tool", name, table, note)

    def record_scores(self, features: str, name: str, predictions: pd.DataFrame, note: str) -> None:
        row = pd.DataFrame([evaluate_predictions(predictions, self.run.settings.seed)])
        row = row.assign(proteins=len(predictions), note=note)
        self._add_rows("baselines", row, features, name)

    def _record_predictions(
        self, features: str, name: str, predictions: pd.DataFrame, note: str
    ) -> None:
        rows = predictions[["accession", "fold", "class", "predicted"]].assign(selected=True)
        self._add_rows("predictions", rows, features, name)
        self.record_scores(features, name, predictions, note)

    def _add_rows(self, table: str, rows: pd.DataFrame, features: str, name: str) -> None:
        self.run.recorder.add_rows(
            table, rows, protocol=self.protocol, features=features, classifier=name
        )


def _start_comparison(
    run: Run, data: StudyData, sweeps: Sweeps, protocol: ProtocolName
) -> ProtocolComparison:
    """Return the comparison for `protocol`, after recording the scores of the paper's model."""
    cohort, feature_set = data.cohorts[protocol].read_table("cohort"), run.widest_feature_set
    if (sweep := sweeps.get((FeatureVariant(protocol, feature_set), "forest"))) is None:
        return ProtocolComparison(run, protocol, cohort)
    predicted = sweep.compute_result(selected=True)[1]["predicted"]
    comparison = ProtocolComparison(run, protocol, cohort.assign(reference=predicted))
    comparison.record_scores(feature_set, "forest", cohort.assign(predicted=predicted), "")
    return comparison
