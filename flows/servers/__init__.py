"""The local servers, and the export of a hosted demo."""
