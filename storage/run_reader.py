"""Queries of one run's rows. docs/schema.md describes the tables."""

from dataclasses import dataclass
from typing import Any, get_args

import pandas as pd

from subloc.core.settings import ClassifierName, FeatureSetName, ProtocolName
from subloc.storage import database
from subloc.storage.model_names import OUT_OF_FOLD_MODEL
from subloc.storage.workspace import Workspace


@dataclass(frozen=True)
class RunReader:
    """Read-only access to one run. Each method opens its own connection."""

    workspace: Workspace
    run_id: str

    def get_filters(self) -> pd.DataFrame:
        return self._run_query(
            "SELECT filter, removed, remaining FROM filters WHERE run_id = $run ORDER BY position"
        )

    def get_skipped_cells(self) -> pd.DataFrame:
        return self._run_query(
            "SELECT * EXCLUDE run_id FROM left_out WHERE run_id = $run ORDER BY ALL"
        )

    def get_import_report(self) -> pd.DataFrame:
        return self._run_query(
            "SELECT * EXCLUDE run_id FROM import_report WHERE run_id = $run ORDER BY rowid"
        )

    def get_inputs(self) -> pd.DataFrame:
        return self._run_query("SELECT file, sha256 FROM inputs WHERE run_id = $run ORDER BY file")

    def get_embeddings(self) -> pd.DataFrame:
        """Return the `name` and `cache_key` of each embedding that the run used."""
        return self._run_query(
            "SELECT name, cache_key FROM embeddings WHERE run_id = $run ORDER BY name"
        )

    def get_folds(self) -> pd.DataFrame:
        """Return a row for each protein. Its class and folds are null if it is in no fold."""
        return self._run_query(
            """SELECT accession, symbol, curated, family,
                      any_value(class) FILTER (fold IS NOT NULL) AS class,
                      any_value(fold) FILTER (protocol = 'strict') AS strict_fold,
                      any_value(fold) FILTER (protocol = 'paper') AS paper_fold
               FROM proteins LEFT JOIN folds USING (run_id, accession) WHERE run_id = $run
               GROUP BY ALL ORDER BY accession"""
        )

    def get_last_task(self) -> str:
        """Return the title of the task that finished last, or an empty string."""
        tasks = self._run_query(
            "SELECT task FROM tasks WHERE run_id = $run ORDER BY rowid DESC LIMIT 1"
        )
        return "".join(tasks["task"])

    def get_class_sizes(self) -> pd.DataFrame:
        """Return each class's protein count in the `benchmark` and in the folds (`studied`)."""
        return self._run_query(
            """SELECT class, count(*) AS benchmark,
                      count(*) FILTER (
                          accession IN (SELECT accession FROM folds WHERE run_id = $run)
                      ) AS studied
               FROM proteins WHERE run_id = $run AND class IS NOT NULL
               GROUP BY class ORDER BY benchmark DESC, class"""
        )

    def get_missing_counts(self, protocol: str) -> pd.DataFrame:
        """Return, for each feature set, the number of proteins in the folds that lack it."""
        return self._run_query(
            """SELECT features, count(*) AS proteins
               FROM missing JOIN folds USING (run_id, protocol, accession)
               WHERE run_id = $run AND protocol = $protocol GROUP BY features ORDER BY features""",
            protocol=protocol,
        )

    def get_results(self) -> pd.DataFrame:
        return self._run_query(
            """SELECT protocol, features, classifier, n_features, mcc, accuracy, macro_f1, mcc_sd,
                      selected
               FROM results WHERE run_id = $run
               ORDER BY selected DESC, list_position($protocols, protocol),
                        list_position($feature_sets, features),
                        list_position($classifiers, classifier)""",
            protocols=get_args(ProtocolName),
            feature_sets=get_args(FeatureSetName),
            classifiers=get_args(ClassifierName),
        )

    def get_baselines(self) -> pd.DataFrame:
        """Return the baselines' scores. `is_reference` marks the paper's model."""
        return self._run_query(
            """SELECT baselines.* EXCLUDE run_id, results.mcc IS NOT NULL AS is_reference
               FROM baselines LEFT JOIN (FROM results WHERE selected) AS results
                    USING (run_id, protocol, features, classifier)
               WHERE run_id = $run ORDER BY protocol DESC, baselines.rowid"""
        )

    def get_baseline_accuracy(self, protocol: str) -> pd.DataFrame:
        return self._run_query(
            """SELECT features, classifier, class, count(*) AS proteins,
                      avg((predicted = class)::INT) AS accuracy
               FROM predictions SEMI JOIN baselines USING (run_id, protocol, features, classifier)
               WHERE run_id = $run AND protocol = $protocol AND selected
               GROUP BY ALL ORDER BY ALL""",
            protocol=protocol,
        )

    def get_audit(self) -> pd.DataFrame:
        return self._run_query(
            "SELECT * EXCLUDE (run_id, position) FROM audit WHERE run_id = $run ORDER BY position"
        )

    def get_score_table(self, *, include_all: bool) -> pd.DataFrame:
        """Return the results and baselines, keyed by protocol, features and classifier.

        `include_all` adds the results without feature selection, and the audit's steps.
        """
        results, baselines, audit = self.get_results(), self.get_baselines(), self.get_audit()
        selected, unselected = results[results["selected"]], results[~results["selected"]]
        parts = [selected, baselines[~baselines["is_reference"]]]
        if include_all:
            parts.append(unselected.assign(classifier=unselected["classifier"] + "-all"))
            parts.append(audit.assign(classifier="audit-" + audit["step"].astype(str)))
        columns = [*results.columns.drop("selected"), "coverage", "note"]
        table = pd.concat([part.reindex(columns=columns) for part in parts if len(part)])
        return table.astype({"n_features": "Int64", "note": "string"})

    def get_summary(self) -> pd.DataFrame:
        """Return the MCC of each result, baseline, audit step and trained predictor."""
        rows = self._run_query(
            """SELECT protocol, features, classifier AS method, mcc FROM (
                   SELECT * FROM results WHERE selected UNION ALL BY NAME FROM baselines
                   UNION ALL BY NAME SELECT *, 'audit-' || step AS classifier FROM audit
               ) WHERE run_id = $run
               UNION ALL SELECT 'held-out families', evidence, model, avg(mcc) FROM model_scores
               WHERE run_id = $run GROUP BY ALL ORDER BY protocol DESC, mcc DESC"""
        )
        return rows.drop_duplicates(["protocol", "features", "method"])

    def get_maps(self, protocol: str) -> pd.DataFrame:
        """Return the t-SNE coordinates of each protein, for each feature set."""
        return self._run_query(
            """SELECT features, accession, symbol, name, class, x, y
               FROM tsne JOIN proteins USING (run_id, accession)
               WHERE run_id = $run AND protocol = $protocol ORDER BY features, accession""",
            protocol=protocol,
        )

    def get_curves(self, protocol: str) -> pd.DataFrame:
        """Return the metrics at each feature count, averaged over the folds."""
        return self._run_query(
            """SELECT features, classifier, n_features, avg(mcc) AS mcc, stddev(mcc) AS mcc_sd,
                      avg(accuracy) AS accuracy, avg(macro_f1) AS macro_f1
               FROM fold_metrics WHERE run_id = $run AND protocol = $protocol
               GROUP BY ALL ORDER BY ALL""",
            protocol=protocol,
        )

    def get_confusion(self, protocol: str, features: str) -> pd.DataFrame:
        return self._run_query(
            """SELECT classifier, class, predicted, count(*) AS proteins FROM predictions
               WHERE run_id = $run AND protocol = $protocol AND features = $features AND selected
               GROUP BY ALL ORDER BY ALL""",
            protocol=protocol,
            features=features,
        )

    def get_ranking(self, protocol: str) -> pd.DataFrame:
        """Return the features, sorted by how many folds selected them and then by mean rank."""
        return self._run_query(
            """SELECT features, feature, any_value(name) AS name, avg(rank) AS mean_rank,
                      min(rank) AS best_rank, max(rank) AS worst_rank, count(*) AS folds,
                      avg(relevance) AS relevance
               FROM rankings WHERE run_id = $run AND protocol = $protocol
               GROUP BY ALL ORDER BY features, folds DESC, mean_rank, feature""",
            protocol=protocol,
        )

    def get_proteins(self) -> pd.DataFrame:
        return self._run_query("SELECT accession, symbol FROM proteins WHERE run_id = $run")

    def get_aliases(self) -> pd.DataFrame:
        return self._run_query("SELECT accession, alias, kind FROM aliases WHERE run_id = $run")

    def get_models(self) -> pd.DataFrame:
        return self._run_query(
            "SELECT model, n_features, proteins FROM models WHERE run_id = $run AND model != $name",
            name=OUT_OF_FOLD_MODEL,
        )

    def has_out_of_fold_probabilities(self) -> bool:
        """Return whether the paper model's probabilities of training proteins are out-of-fold."""
        sql = "FROM models WHERE run_id = $run AND model = $name"
        return not self._run_query(sql, name=OUT_OF_FOLD_MODEL).empty

    def get_evidence(self) -> pd.DataFrame:
        """Return, by accession, the paper model's out-of-fold prediction and missing inputs."""
        return self._run_query(
            """WITH missing_inputs AS (FROM missing WHERE run_id = $run AND protocol = 'strict'),
                    out_of_fold AS (FROM predictions WHERE run_id = $run AND protocol = 'strict'
                        AND features = 'combined' AND classifier = 'forest' AND selected)
               SELECT accession, symbol, curated, predicted AS held_out,
                      proteins.class IN (SELECT class FROM out_of_fold) IS TRUE AS trained_on,
                      accession IN (SELECT accession FROM missing_inputs
                                    WHERE features = 'functional') AS lacks_terms,
                      accession IN (SELECT accession FROM missing_inputs
                                    WHERE features = 'network') AS lacks_partners
               FROM proteins LEFT JOIN out_of_fold USING (accession)
               WHERE proteins.run_id = $run"""
        ).set_index("accession")

    def get_probabilities(self, model: str, accessions: list[str]) -> pd.DataFrame:
        """Return a row for each known accession, and always a column for each class."""
        # Bypasses `_run_query`, which the dashboard caches: `accessions` is arbitrary user input.
        rows = database.run_query(
            self.workspace,
            """SELECT accession, list(probability ORDER BY class) AS class_probabilities
               FROM probabilities WHERE run_id = $run AND model = $model
                     AND accession IN (SELECT unnest(string_split($accessions, ' ')))
               GROUP BY accession""",
            run=self.run_id,
            model=model,
            accessions=" ".join(accessions),
        )
        classes = self._run_query(
            "SELECT DISTINCT class FROM probabilities WHERE run_id = $run AND model = $model "
            "ORDER BY class",
            model=model,
        )
        index, columns = pd.Index(rows["accession"]), classes["class"].tolist()
        return pd.DataFrame(rows["class_probabilities"].tolist(), index, columns, dtype="float32")

    def _run_query(self, sql: str, **parameters: Any) -> pd.DataFrame:
        return database.run_query(self.workspace, sql, run=self.run_id, **parameters)
