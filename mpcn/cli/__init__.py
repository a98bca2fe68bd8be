"""The `mpcn` command."""

import gc
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from mpcn.cli.parser import build_parser
from mpcn.errors import MPCNError, memory_guard
from mpcn.loading import loading_libraries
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
    is_the_process = argv is None  # and not a call from another program
    # torchrun ends the surviving workers with SIGTERM; they should say so, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings(), memory_guard():
            if is_the_process and arguments.command == "train":
                from mpcn.training import second_process

                second_process.start_early()
            with loading_libraries() if is_the_process else nullcontext():
                from mpcn.cli import commands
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
        if is_the_process:  # it is ending, and collecting the libraries' objects would take half a second
            gc.freeze()
    return 1
