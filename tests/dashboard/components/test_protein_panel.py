def test_truncated_sequence_is_compared_with_homolog(empty_cli, open_page, join_text, human):
    page = open_page(empty_cli, "Predict")
    page.text_input[0].set_value("M" + human.proteins["sequence"]["P02768"][24:]).run()
    assert "Beside ALB" in join_text(page.subheader)
    assert page.dataframe[0].value["change"]["Extracellular space or cell surface"] < -0.1
