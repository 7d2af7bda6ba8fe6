def test_step_one_scores_every_feature_count(run_flow, run_narrow_flow):
    run_narrow_flow("training", classifiers=["svm"], step=1)
    assert run_flow.reader.get_curves("strict")["n_features"].tolist() == list(range(1, 17)) * 2
