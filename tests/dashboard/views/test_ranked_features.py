def test_ranking_shows_go_term_names(study_cli, open_page):
    ranking = open_page(study_cli, "Ranked features").dataframe[0].value
    assert ranking["name"][:10].str.contains("transcription|DNA binding|mitochondri").any()
