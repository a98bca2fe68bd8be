"""Vega-Lite to SVG, in a process of its own.

The renderer's JavaScript engine aborts, and cannot be caught, where address space is capped. The process is kept
between charts because it starts slowly, and it ends when ours does.
"""

import atexit
import json
import os
import sys
import threading
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from mpcn.errors import MPCNError

_SERVE = """
import json, sys, vl_convert
for line in sys.stdin:
    try:
        answer = {"svg": vl_convert.vegalite_to_svg(line, allowed_base_urls=[])}
    except Exception as error:
        answer = {"error": str(error)}
    print(json.dumps(answer), flush=True)
"""
_turn = threading.Lock()
_processes: dict[int, Popen] = {}  # by owner, so that a fork does not share its parent's


@atexit.register
def _stop() -> None:
    if process := _processes.pop(os.getpid(), None):
        process.kill()
        with suppress(OSError), process:
            pass


def _process() -> Any:
    if os.getpid() not in _processes or _processes[os.getpid()].poll() is not None:
        _stop()
        command = [sys.executable, "-P", "-c", _SERVE]
        _processes[os.getpid()] = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)
    return _processes[os.getpid()]


def to_svg(spec: dict[str, Any]) -> str:
    line = json.dumps(spec)
    reply = ""
    with _turn:
        try:
            with suppress(OSError):
                process = _process()
                print(line, file=process.stdin, flush=True)
                reply = process.stdout.readline()
        finally:
            if not reply.endswith("\n"):  # also on Ctrl-C, or the next chart would get this one's answer
                _stop()
    if not reply.endswith("\n"):
        raise MPCNError(
            "The chart renderer stopped. The usual cause is a cap on virtual memory (`ulimit -v`): it reserves far "
            "more than it uses. Lift the cap, or export the numbers as JSON or CSV."
        )
    answer = json.loads(reply)
    if "error" in answer:
        raise MPCNError(f"The chart could not be drawn ({answer['error'][:200]}). Export the numbers as JSON or CSV.")
    return answer["svg"]
