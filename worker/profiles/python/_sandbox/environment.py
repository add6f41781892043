"""What a job finds around it: variables, the time zone and the standard streams."""

import datetime
import gc
import io
import os
import sys
import time
import zoneinfo
from typing import Any

import _host

_zone: str | None = "unset"


def _set_variables(variables: dict[str, str]) -> None:
    if variables or os.environ:
        os.environ.clear()
        os.environ.update(variables)


def _seconds_east(day: datetime.datetime) -> int:
    return int((day.utcoffset() or datetime.timedelta()).total_seconds())


def _set_zone(name: str | None) -> None:
    """The C library takes local time from JavaScript's Date, but reads these four only once."""
    global _zone
    if name == _zone:
        return
    _zone = name
    try:
        zone: datetime.tzinfo = zoneinfo.ZoneInfo(name) if name else datetime.UTC
    except zoneinfo.ZoneInfoNotFoundError:
        zone = datetime.datetime.now().astimezone().tzinfo or datetime.UTC
    year = datetime.date.today().year
    winter, summer = sorted((datetime.datetime(year, m, 1, tzinfo=zone) for m in (1, 7)), key=_seconds_east)
    time.timezone, time.altzone = -_seconds_east(winter), -_seconds_east(summer)
    time.daylight = int(time.timezone != time.altzone)
    time.tzname = (winter.tzname() or "", summer.tzname() or "")


class _Input(io.RawIOBase):
    """The job's `data`. Text and bytes are as they came, and anything else is JSON."""

    def __init__(self, data: Any) -> None:
        self._data = data
        self._content: io.BytesIO | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, target: Any) -> int:
        if self._content is None:
            data = self._data if isinstance(self._data, str | bytes) else _host.text("dataJson")
            self._content = io.BytesIO(data.encode() if isinstance(data, str) else data)
        return self._content.readinto(target)


def _output(fd: int, last: io.TextIOWrapper | None) -> io.TextIOWrapper:
    if last and not last.closed:
        return last
    return open(fd, "w", 1, encoding="utf-8", errors="backslashreplace", closefd=False)


def enter(options: dict[str, Any], file: str, data: Any) -> None:
    _set_variables(options["env"])
    _set_zone(options.get("timeZone"))
    sys.argv = [file]
    stdin = io.TextIOWrapper(io.BufferedReader(_Input(data), 1024), encoding="utf-8")
    stdout, stderr = _output(1, sys.__stdout__), _output(2, sys.__stderr__)
    vars(sys).update(stdin=stdin, stdout=stdout, stderr=stderr)
    vars(sys).update(__stdin__=stdin, __stdout__=stdout, __stderr__=stderr)
    # Since the last job, modules may have been written to the workspace.
    for path in [path for path in sys.path_importer_cache if not path.startswith("/.python/")]:
        del sys.path_importer_cache[path]


def flush() -> None:
    """Python would do this on exit."""
    files: list[Any] = [sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__]
    if _host.has_open_files():
        files += [
            each
            for each in gc.get_objects()
            if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
        ]
    for file in files:
        try:
            file.flush()
        except (AttributeError, ValueError):
            # It was closed or detached, or the script put something else in a stream's place.
            continue
