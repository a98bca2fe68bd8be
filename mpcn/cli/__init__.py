"""The `mpcn` command."""

import os
import signal
import sys
import warnings
from collections.abc import Sequence

from mpcn.cli.parser import build_parser
from mpcn.errors import MPCNError


def _fail(message: object, status: int = 1) -> int:
    print(f"mpcn: {message}", file=sys.stderr)
    return status


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    from mpcn.cli import commands

    # torchrun ends the surviving workers with SIGTERM; they should say so, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(f"mpcn: warning: {message}", file=sys.stderr)
            getattr(commands, arguments.command)(arguments)
    except MPCNError as error:
        return _fail(error)
    except BrokenPipeError:  # as in `mpcn evaluate MODEL | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        return _fail(f"{error.strerror or error}: {error.filename or 'while writing'}. Check the path and free space.")
    except MemoryError:
        return _fail("Out of memory. Lower --batch-size, --max-reviews or --max-tokens, or use fewer reviews.")
    except KeyboardInterrupt:
        resume = " Run the same command with --resume to go on from the last finished epoch."
        return _fail("Stopped." + resume * (arguments.command == "train"), 130)
    return 0
