"""The `subloc` command."""

import atexit
import gc
import logging
import os
import signal
import stat
import sys

import typer

from subloc.core.errors import SublocError
from subloc.flows.cli import datasets, predict, predictor, servers, study
from subloc.option_names import OPTION_NAMES

app = typer.Typer(
    help="Predict protein subcellular localization. SUBLOC_HOME sets the workspace (~/.subloc).",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for command_module in (predict, predictor, study, datasets, servers):
    app.add_typer(command_module.app)


def _handle_hangup(signal_number: int, frame: object) -> None:
    """Treat a closed terminal as Ctrl-C, and discard the output that can no longer be written."""
    signal.signal(signal.SIGHUP, lambda *_: None)  # both the shell and the kernel send one
    null_descriptor = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        if stat.S_ISCHR(os.fstat(descriptor).st_mode):  # isatty is false after a hangup
            os.dup2(null_descriptor, descriptor)
    raise KeyboardInterrupt


def main() -> None:
    # Collections during imports and at exit are a large part of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    logging.raiseExceptions = False  # a handler that a signal interrupts would print a traceback
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup sets SIG_IGN
        signal.signal(signal.SIGHUP, _handle_hangup)
    try:
        app(prog_name="subloc")
    except BrokenPipeError:  # as in `subloc predict ... | head`
        os._exit(141)
    except SublocError as error:
        sys.exit(f"subloc: {error.format_message(OPTION_NAMES)}")
    except OSError as error:
        sys.exit(f"subloc: {error}")


if __name__ == "__main__":
    main()
