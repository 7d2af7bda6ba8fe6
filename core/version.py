"""The version, readable also where subloc is copied and not installed, as in a hosted demo."""

VERSION = "0.4.0"
