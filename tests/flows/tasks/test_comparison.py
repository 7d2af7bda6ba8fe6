import pytest


def test_external_tool_is_scored_on_shared_classes(run_flow, human, tmp_path):
    labels = human.labels[human.labels["class"].isin(["Nucleus", "Mitochondrion"])]
    labels.rename(columns={"class": "location"}).to_csv(tmp_path / "oracle.csv", index=False)
    baselines = {"methods": [], "tools": [str(tmp_path / "oracle.csv")]}
    assert run_flow("baselines", baselines=baselines, protocols=["strict"]) == []
    paper, oracle = run_flow.reader.get_baselines().to_dict("records")
    sizes = run_flow.reader.get_class_sizes().set_index("class")["studied"]
    assert (oracle["classifier"], oracle["mcc"]) == ("oracle", pytest.approx(1))
    assert oracle["proteins"] == sizes[["Nucleus", "Mitochondrion"]].sum() < paper["proteins"]
    assert oracle["difference_low"] > 0
    assert "may have been trained" in oracle["note"]
