"""The errors that subloc reports to its users, by kind."""

from collections.abc import Mapping


class SublocError(Exception):
    """Base class of the errors whose message is written for the user.

    A message refers to a parameter as `name`, in backticks, so that each interface can substitute
    the name of its own control.
    """

    def format_message(self, control_names: Mapping[str, str]) -> str:
        """Return the message, with each parameter in `control_names` replaced by its control."""
        return rename_parameters(str(self), control_names)


class InputError(SublocError, ValueError):
    """A file, a setting or a query is invalid."""


class MissingDependencyError(SublocError):
    """A package, a program or a device that the operation needs is unavailable."""


class StorageError(SublocError):
    """The workspace, its database or a model file cannot be read or written."""


class DownloadError(SublocError):
    """A download failed, or its contents are incomplete."""


class ProcessError(SublocError):
    """An external program or a server failed, or cannot be reached."""


def rename_parameters(text: str, control_names: Mapping[str, str]) -> str:
    """Return `text` with each `parameter` in backticks replaced by its control's name."""
    for parameter, control_name in control_names.items():
        text = text.replace(f"`{parameter}`", control_name)
    return text
