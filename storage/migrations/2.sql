-- From version 1 to 2. It adds the tables of baselines, the audit, imports and predictors.
CREATE TABLE baselines (
    run_id VARCHAR, protocol VARCHAR, features VARCHAR, classifier VARCHAR, proteins INTEGER,
    coverage DOUBLE, mcc DOUBLE, accuracy DOUBLE, macro_f1 DOUBLE, mcc_sd DOUBLE, mcc_low DOUBLE,
    mcc_high DOUBLE, difference DOUBLE, difference_low DOUBLE, difference_high DOUBLE, note VARCHAR
);
CREATE TABLE audit (
    run_id VARCHAR, position INTEGER, step VARCHAR, protocol VARCHAR, features VARCHAR,
    n_features INTEGER, mcc DOUBLE, accuracy DOUBLE, macro_f1 DOUBLE, mcc_sd DOUBLE,
    mcc_low DOUBLE, mcc_high DOUBLE, perfect_classes INTEGER
);

CREATE TABLE import_report (
    run_id VARCHAR, file VARCHAR, outcome VARCHAR, rows INTEGER, examples VARCHAR
);

CREATE TABLE answers (
    run_id VARCHAR, model VARCHAR, accession VARCHAR, locations VARCHAR, curated VARCHAR,
    evidence VARCHAR, out_of_fold BOOLEAN
);
CREATE TABLE model_scores (
    run_id VARCHAR, model VARCHAR, evidence VARCHAR, class VARCHAR, proteins INTEGER,
    threshold DOUBLE, precision DOUBLE, recall DOUBLE, f1 DOUBLE, mcc DOUBLE,
    average_precision DOUBLE
);
