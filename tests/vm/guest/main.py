"""Runs the checks inside the guest, in the order of these imports. Arguments choose checks by name."""

import sys
import time
import traceback

import installing  # noqa: F401
import serving  # noqa: F401
import containers  # noqa: F401
import failing  # noqa: F401
import operating  # noqa: F401
import removing  # noqa: F401
from guest import CHECKS, run


def passes(name, function):
    started, since = time.monotonic(), f"--since=@{int(time.time())}"
    try:
        note = function()
    except Exception:
        print(f"FAILED  {name}\n{traceback.format_exc()}")
        print(run("journalctl", "--no-pager", "--unit=sandboxd", "--lines=30", since, check=False).stdout)
        return False
    print(f"ok      {name} ({time.monotonic() - started:.0f} s){f': {note}' if note else ''}")
    return True


def main(words):
    installation, *others = CHECKS
    chosen = [check for check in others if not words or any(word in check[0] for word in words)]
    if not chosen:
        print("No check has such a name.")
    elif passes(*installation):
        failures = [passes(*check) for check in chosen].count(False)
        print(f"{failures} checks failed." if failures else f"All {len(chosen) + 1} checks passed.")


main(sys.argv[1:])
