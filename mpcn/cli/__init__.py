"""The `mpcn` command."""

import gc
import signal
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from mpcn.cli.parser import build_parser
from mpcn.errors import MPCNError, memory_guard
from mpcn.streams import guarded

_GOING_ON = {
    "train": " Run the same command with --resume to go on from the last finished epoch.",
    "study": " Run the same command to go on from the runs that finished.",
}


def _say(message: object, kind: str = "") -> None:
    print(f"mpcn: {kind}{getattr(message, 'with_flags', message)}", file=sys.stderr)


@guarded()
def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    # torchrun ends the surviving workers with SIGTERM; they should say so, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings(), memory_guard():
            from mpcn.cli import commands

            if argv is None:  # the libraries' objects are never garbage, and each collection would walk them all
                gc.freeze()
            warnings.showwarning = lambda message, *_: _say(message, "warning: ")
            if vars(arguments).get("network") or vars(arguments).get("vary"):  # a class may be in the working folder
                sys.path.append(str(Path.cwd()))
            commands.spare_inputs(arguments)
            getattr(commands, arguments.command)(arguments)
            sys.stdout.flush()  # a full disk may show only now
        return 0
    except MPCNError as error:
        _say(error)
    except OSError as error:
        _say(f"{error.strerror or error}: {error.filename or 'while writing'}. Check the path and free space.")
    except KeyboardInterrupt:
        _say("Stopped." + _GOING_ON.get(arguments.command, ""))
        return 130
    finally:
        if argv is None:  # the process is ending, and collecting the libraries' objects would take half a second
            gc.freeze()
    return 1
