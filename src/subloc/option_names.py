"""The names of command-line options, which messages of the command and the dashboard cite."""

OPTION_NAMES = {
    parameter: f"--{parameter.replace('_', '-')}"
    for parameter in (
        "aliases", "base", "experimental", "id_column", "label_column", "labels", "min_score",
        "organism", "sequences", "sheet", "string_version",
    )
} | {"download_files": "`subloc download`"}  # fmt: skip
"""The option that sets each parameter that an error message or an import note can name."""
