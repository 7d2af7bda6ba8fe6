"""Widgets, panels and session state that the pages share."""
