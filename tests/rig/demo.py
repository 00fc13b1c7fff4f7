# SPDX-License-Identifier: GPL-2.0
"""make demo: the module's main job, in QEMU, as a user would do it."""

import collections
import json
import shutil
import statistics
from pathlib import Path
from types import SimpleNamespace as Row

from . import guest, kernel, records, replay
from .host import BUILD, JOBS, ROOT, RigError, locked, run, say

OUT = BUILD / "demo"


def _record(chosen: kernel.Kernel, events: list[Row], out: Path) -> guest.Result:
    profile = "quest2" if chosen.kgsl_built_in else "quest3"
    load = ("sh -c 'kgsl-script replay stamp=1 </steps >fired'" if events else
            "/bin/stutter >planted.csv")
    guest.standard_files(chosen)
    files: guest.Files = {"bin/adreno-tsync": guest.tool(), "steps": replay.script(events)}
    say(f"Booting Linux {chosen.name} in QEMU with adreno_tsync and a simulated KGSL")
    # Under icount the CPUs take turns on one clock, so a second would make a replay's events late.
    return guest.boot(chosen, f"""
        load_kgsl {profile} drift_ppb=12000 governor=1
        load_tsync
        adreno-tsync record -o capture -- {load}
        save_truth
        """, out, files=files, cpus=1 if events else 2)


def _print_threads(batches: list[Row]) -> None:
    groups = collections.defaultdict(list)
    for batch in batches:
        groups[batch.ctx, ascii(str(batch.thread or "(unknown)"))[1:-1]].append(batch)
    print(f"\n{'ctx':>4} {'thread':<16}{'batches':>8}{'timed':>7}{'median GPU time':>17}"
          f"{'median bound':>14}")
    for (ctx, thread), group in sorted(groups.items()):
        timed = [batch for batch in group if batch.start_ns]
        line = f"{ctx:>4} {thread:<16}{len(group):>8}{len(timed):>7}"
        if timed:
            span_ns = statistics.median(batch.end_ns - batch.start_ns for batch in timed)
            bound_ns = statistics.median(batch.error_ns for batch in timed)
            line += f"{span_ns / 1e6:>14.3f} ms{bound_ns / 1e3:>11.1f} us"
        print(line)
    flags = collections.Counter(str(batch.quality) for batch in batches)
    print("\nQuality: " + ", ".join(f"{count} {name}" for name, count in flags.most_common()))


def _against_truth(batches: list[Row], truth: list[Row]) -> str:
    timed = [(batch, true) for batch, true in records.paired(batches, truth) if batch.start_ns]
    errors = [records.error_ns(*pair) for pair in timed]
    outside = sum(error > batch.error_ns for error, (batch, _) in zip(errors, timed))
    print(f"All {len(truth)} simulated batches have one record each. Error against the simulator's "
          f"truth:\n  median {records.percentile(errors, 0.5)} ns, p99 "
          f"{records.percentile(errors, 0.99)} ns, worst {max(errors)} ns; {outside} outside "
          "their error_ns.\nThese are a simulator's figures, not a device's.")
    # A batch that did not retire has no times to be compared with.
    return "".join(f"{true.ctx},{true.timestamp},{true.start_ns},{true.end_ns}\n"
                   if true.fate == "retired" else f"{true.ctx},{true.timestamp},,\n"
                   for true in truth)


def _against_trace(batches: list[Row], events: list[Row], fired: Path) -> str:
    print(f"The replay kept the trace's timing to within {replay.slip_ns(events, fired) / 1e3:.1f} "
          "us.")
    retired = [event for event in events if event.kind == "adreno_cmdbatch_retired"]
    leads = [batch.retired_ns - batch.end_ns for batch in batches if batch.end_ns]
    print(f"{len(leads)} of the trace's {len(retired)} retired batches are timed.")
    if leads:
        print(f"They end {min(leads) / 1e3:.1f} to {max(leads) / 1e3:.1f} us before their retired "
              "events.")
    print("A recorded trace has no truth, so the times in truth.csv are empty.")
    return "".join(f"{event.ctx},{event.ts},,\n" for event in retired)


def _print_hitches(report: Path, planted: list[Row]) -> None:
    if planted:
        print("\nPlanted in the game: " + ", ".join(
            f"{trouble.cause} at {trouble.ns / 1e9:.3f} s" for trouble in planted))
    print("\nWhat 'adreno-tsync report' found:")
    for context in json.loads(report.read_text())["contexts"]:
        for hitch in context["hitches"]:
            print(f"  {context['process'] or context['ctx']}: {hitch['sentence']}")


def main(name: str, trace: Path | None, out: Path = OUT) -> None:
    events = replay.read(trace) if trace else []
    chosen = kernel.find(name)
    with locked(BUILD / "tools"):
        run(["make", JOBS, "-C", ROOT, "tools"])
    shutil.rmtree(out, ignore_errors=True)
    result = _record(chosen, events, out / "guest")
    for output in ("batches.csv", "trace.pftrace"):
        run([BUILD / "adreno-tsync", "convert", result / "capture", "-o", out / output])

    batches = records.table(out / "batches.csv")
    if not batches:
        raise RigError(f"the module gave no batches; see {result / 'dmesg'}")
    _print_threads(batches)
    truth = (_against_trace(batches, events, result / "fired") if events else
             _against_truth(batches, records.table(result / "truth.csv")))
    (out / "truth.csv").write_text("ctx,timestamp,start_ns,end_ns\n" + truth)
    run([BUILD / "adreno-tsync", "report", result / "capture", "--html", out / "report.html",
         "--json", out / "report.json"])
    _print_hitches(out / "report.json", [] if events else records.table(result / "planted.csv"))
    print(f"\nOpen {out.relative_to(ROOT)}/report.html. Beside it are batches.csv, truth.csv, and "
          "trace.pftrace for Perfetto.")
