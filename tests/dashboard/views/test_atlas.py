def test_atlas_filters_uncurated_and_disagreeing_proteins(empty_cli, open_page):
    page = open_page(empty_cli, "Atlas")
    page.multiselect[0].set_value(["Mitochondrion"])
    uncurated = page.radio[0].set_value("No curated location").run().dataframe[0].value
    assert set(uncurated["curated"]) == {""}
    assert uncurated["probability"].min() >= 0.8
    disagreeing = page.radio[0].set_value("Disagreeing").run().dataframe[0].value
    assert all(cell and "Mitochondrion" not in cell for cell in disagreeing["curated"])
    assert len(disagreeing) > 0
