"""A self-contained HTML report on a list of proteins. It loads no resource and runs no script."""

from datetime import date
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from subloc.core.analysis.enrichment import SIGNIFICANCE_LEVEL, Enrichment
from subloc.core.analysis.summaries import PredictedList, format_status_counts
from subloc.core.predictor.inputs import SEQUENCE_ONLY
from subloc.core.predictor.model import HUMAN_ORTHOLOG, Model
from subloc.core.version import VERSION
from subloc.storage.exports.cell import can_draw_classes, render_cell_svg


def render_report(model: Model, predictions: PredictedList, enrichment: Enrichment) -> str:
    shares = predictions.compute_class_shares(model.classes)
    is_predicted = predictions.table["status"] == "ok"
    rows = predictions.table[is_predicted].to_dict("records")
    for row in rows:
        row["ranked_locations"] = sorted(((row[n], n) for n in row["locations"]), reverse=True)
    evidence_counts = predictions.table["evidence"][is_predicted].value_counts().to_dict()
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(
        Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    )
    return template.render(
        model=model,
        fold_count=len(model.calibration.calibrators[SEQUENCE_ONLY]),
        version=VERSION,
        today=date.today(),
        statuses=format_status_counts(predictions.table),
        protein_count=len(predictions.proteins),
        evidence_counts=evidence_counts,
        has_orthologs=HUMAN_ORTHOLOG in evidence_counts,
        warnings=predictions.list_warnings(model.identifiers.organism),
        organism=predictions.request.organism,
        cell_svg=render_cell_svg(shares) if can_draw_classes(shares.index) else "",
        enrichment=enrichment,
        enrichment_rows=enrichment.table.to_dict("records"),
        max_count=max(enrichment.table[["proteins", "expected"]].to_numpy().max(), 1),
        significance_level=SIGNIFICANCE_LEVEL,
        rows=rows,
        unmatched=predictions.table[~is_predicted].to_dict("records"),
    )
