# SPDX-License-Identifier: GPL-2.0
"""The library as built for the guest's programs, and for Python on the host."""

import ctypes
import functools
from ctypes import c_uint32, c_uint64
from pathlib import Path
from types import SimpleNamespace as Row

from rig.host import BUILD, CROSS, ROOT, locked, run

MONOTONIC, RAW, BOOTTIME = 1, 4, 7
SPANS, DOUBTS = 96, 48
FOLDER = BUILD / "library"


def fields(kind, names):
    return [(name, kind) for name in names.split()]


class Stamp(ctypes.Structure):
    _fields_ = fields(c_uint64, "raw_ns monotonic_ns boottime_ns width_ns")


class Query(ctypes.Structure):
    _fields_ = fields(c_uint64, "ticks") + fields(Stamp, "submitted seen")


class Span(ctypes.Structure):
    _fields_ = (fields(c_uint64, "first_ns") +
                fields(c_uint32, "first_ticks ticks mult shift error_ns epoch"))


class Doubt(ctypes.Structure):
    _fields_ = fields(c_uint64, "from_ns to_ns")


class Timetable(ctypes.Structure):
    _fields_ = (fields(c_uint32, "version seq") +
                fields(c_uint64, "kept_ns settled_ns stirred_ns steady_from_ns steady_to_ns") +
                fields(c_uint32, "steady_epoch idle") +
                [("spans", Span * SPANS), ("doubts", Doubt * DOUBTS)])


class Look(ctypes.Structure):
    """One entry of timetable-watch's output."""
    _fields_ = [("stamp", Stamp), ("timetable", Timetable)]


def looks(path):
    data = path.read_bytes()
    return list((Look * (len(data) // ctypes.sizeof(Look))).from_buffer_copy(data))


def archive(prefix):
    """The product's own build, with the compiler of that prefix."""
    folder = FOLDER / (prefix or "host")
    with locked(folder):
        run(["make", "lib", f"O={folder}", f"CC={prefix}gcc", f"AR={prefix}ar"], ROOT)
    return folder / "libadreno-tsync.a"


def _link(output, *command):
    with locked(output):
        run([*command, "-o", f"{output}.new"])
        return Path(f"{output}.new").replace(output)


@functools.cache
def programs():
    """For the files of a guest."""
    return {f"bin/{source.stem}": _link(
        FOLDER / source.stem, f"{CROSS}gcc", "-static", "-s", "-O2", "-Wall", "-Wextra", "-Werror",
        "-D_GNU_SOURCE", f"-I{ROOT}/lib", f"-I{ROOT}/include/uapi", source, archive(CROSS))
        for source in Path(__file__).parent.glob("*.c")}


@functools.cache
def _library():
    library = ctypes.CDLL(str(_link(FOLDER / "host.so", "gcc", "-shared", "-Wl,--whole-archive",
                                    archive(""), "-Wl,--no-whole-archive")))
    library.adreno_tsync_answer_name.restype = ctypes.c_char_p
    return library


def convert(timetable, ticks, submitted, seen, clock=RAW):
    """A stamp may be just its time in RAW."""
    stamps = (Stamp(at, at, at) if isinstance(at, int) else at for at in (submitted, seen))
    time = (c_uint64 * 2)(1, 1)
    answer = _library().adreno_tsync_convert(ctypes.byref(timetable),
                                             ctypes.byref(Query(ticks, *stamps)), clock, time)
    assert not answer or not any(time)
    return Row(answer=_library().adreno_tsync_answer_name(answer).decode(), ns=time[0],
               error_ns=time[1])
