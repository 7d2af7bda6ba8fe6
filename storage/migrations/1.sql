-- Version 1. docs/schema.md describes every table and column.
CREATE TABLE meta (schema_version INTEGER NOT NULL);
INSERT INTO meta VALUES (1);
CREATE TABLE batches (batch VARCHAR NOT NULL);

CREATE TABLE runs (
    run_id VARCHAR PRIMARY KEY, flow VARCHAR, preset VARCHAR, dataset VARCHAR, settings JSON,
    status VARCHAR, message VARCHAR, started_at TIMESTAMP, finished_at TIMESTAMP, flow_run_id VARCHAR
);
CREATE TABLE inputs (run_id VARCHAR, file VARCHAR, sha256 VARCHAR);
CREATE TABLE packages (run_id VARCHAR, package VARCHAR, version VARCHAR);
CREATE TABLE tasks (run_id VARCHAR, task VARCHAR, cached BOOLEAN, seconds DOUBLE, cache_key VARCHAR);

CREATE TABLE proteins (
    run_id VARCHAR, accession VARCHAR, symbol VARCHAR, name VARCHAR, curated VARCHAR,
    class VARCHAR, family INTEGER
);
CREATE TABLE aliases (run_id VARCHAR, accession VARCHAR, alias VARCHAR, kind VARCHAR);
CREATE TABLE left_out (run_id VARCHAR, file VARCHAR, reason VARCHAR, cells INTEGER, examples VARCHAR);
CREATE TABLE filters (
    run_id VARCHAR, position INTEGER, filter VARCHAR, removed INTEGER, remaining INTEGER
);
CREATE TABLE folds (run_id VARCHAR, protocol VARCHAR, accession VARCHAR, fold INTEGER);
CREATE TABLE missing (run_id VARCHAR, protocol VARCHAR, features VARCHAR, accession VARCHAR);
CREATE TABLE tsne (
    run_id VARCHAR, protocol VARCHAR, features VARCHAR, accession VARCHAR, x FLOAT, y FLOAT
);
CREATE TABLE rankings (
    run_id VARCHAR, protocol VARCHAR, features VARCHAR, fold INTEGER, rank INTEGER,
    feature VARCHAR, name VARCHAR, relevance DOUBLE, score DOUBLE
);

CREATE TABLE fold_metrics (
    run_id VARCHAR, protocol VARCHAR, features VARCHAR, classifier VARCHAR, n_features INTEGER,
    fold INTEGER, mcc DOUBLE, accuracy DOUBLE, macro_f1 DOUBLE
);
CREATE TABLE class_metrics (
    run_id VARCHAR, protocol VARCHAR, features VARCHAR, classifier VARCHAR, n_features INTEGER,
    fold INTEGER, class VARCHAR, proteins INTEGER, correct INTEGER
);
CREATE TABLE results (
    run_id VARCHAR, protocol VARCHAR, features VARCHAR, classifier VARCHAR, selected BOOLEAN,
    n_features INTEGER, mcc DOUBLE, accuracy DOUBLE, macro_f1 DOUBLE, mcc_sd DOUBLE
);
CREATE TABLE predictions (
    run_id VARCHAR, protocol VARCHAR, features VARCHAR, classifier VARCHAR, selected BOOLEAN,
    accession VARCHAR, fold INTEGER, n_features INTEGER, class VARCHAR, predicted VARCHAR
);

CREATE TABLE models (run_id VARCHAR, model VARCHAR, n_features INTEGER, proteins INTEGER);
CREATE TABLE probabilities (
    run_id VARCHAR, model VARCHAR, accession VARCHAR, class VARCHAR, probability FLOAT
);
