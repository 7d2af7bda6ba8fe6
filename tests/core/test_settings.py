from subloc.core.settings import Settings


def test_scale_defaults_to_quick_preset():
    assert Settings().study_size == (300, 5, False, 100)


def test_json_schema_descriptions_omit_docstring_sections():
    schema = Settings.model_json_schema()
    assert schema["description"] == "A study's settings."
    assert "Args:" not in str(schema)
