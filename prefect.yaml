# `subloc up` registers these. A worker runs them from its own installation of subloc.
name: subloc
pull: []

definitions:
  work_pool: &pool
    name: subloc

deployments:
  - name: quick
    entrypoint: subloc.flows.study.study
    description: The whole study on about 300 proteins a class, in 5 folds. It takes minutes.
    parameters: {settings: {preset: quick}}
    work_pool: *pool

  - name: full
    entrypoint: subloc.flows.study.study
    description: The whole study on the whole benchmark, in 10 folds. It takes over two hours on two cores.
    parameters: {settings: {preset: full}}
    work_pool: *pool

  - name: embedding
    entrypoint: subloc.flows.study.embedding
    description: Only the benchmark, its feature sets and their t-SNE maps.
    work_pool: *pool

  - name: selection
    entrypoint: subloc.flows.study.selection
    description: Only the steps up to the ranking of features by Boruta and mRMR.
    work_pool: *pool

  - name: training
    entrypoint: subloc.flows.study.training
    description: The classifiers' scores and the paper's model, without the maps.
    work_pool: *pool

  - name: baselines
    entrypoint: subloc.flows.study.baselines
    description: The baselines and any external tools, compared with the paper's model.
    work_pool: *pool

  - name: audit
    entrypoint: subloc.flows.study.audit
    description: The paper's sources of leakage, removed one at a time, and a random-feature control.
    work_pool: *pool

  - name: train
    entrypoint: subloc.flows.study.train
    description: The multi-label predictor, on the dataset's labels or on a table of your own.
    work_pool: *pool

  - name: import
    entrypoint: subloc.flows.datasets.import_dataset
    description: A dataset from your own sequences, labels, terms, networks or features.
    work_pool: *pool

  - name: fetch
    entrypoint: subloc.flows.datasets.fetch_dataset
    description: A dataset for any organism, from the current UniProt, STRING and GO.
    work_pool: *pool
