# SPDX-License-Identifier: GPL-2.0
"""make demo: the module's main job, in QEMU, as a user would do it."""

import collections
import json
import shutil
import statistics
from pathlib import Path
from types import SimpleNamespace as Row

from . import guest, kernel, real, records, replay
from .host import BUILD, JOBS, ROOT, RigError, locked, run, say

OUT = BUILD / "demo"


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


def _against_truth(pairs: list[tuple[Row, Row]]) -> str:
    timed = [(batch, true) for batch, true in pairs if batch.start_ns]
    errors = [records.error_ns(*pair) for pair in timed]
    outside = sum(error > batch.error_ns for error, (batch, _) in zip(errors, timed))
    print(f"All {len(pairs)} simulated batches have one record each. Error against the simulator's "
          f"truth:\n  median {records.percentile(errors, 0.5)} ns, p99 "
          f"{records.percentile(errors, 0.99)} ns, worst {max(errors)} ns; {outside} outside "
          "their error_ns.\nThese are a simulator's figures, not a device's.")
    # A batch that did not retire has no times to be compared with.
    return "".join(f"{true.ctx},{true.timestamp},{true.start_ns},{true.end_ns}\n"
                   if true.fate in ("retired", "ran") else f"{true.ctx},{true.timestamp},,\n"
                   for _, true in pairs)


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


def _print_findings(report: Path, planted: list[Row]) -> None:
    if planted:
        print("\nPlanted in the game: " + ", ".join(
            f"{trouble.cause} at {trouble.ns / 1e9:.3f} s" for trouble in planted))
    print("\nWhat 'adreno-tsync report' found:")
    found = json.loads(report.read_text())
    for app in found["apps"][:1]:
        print(f"  {app['sentence']}")
        for phase in app["phases"]:
            print(f"    {phase['range']}: {phase['sentence']}")
    hitches = [f"  {context['process'] or context['ctx']}: {hitch['sentence']}"
               for context in found["contexts"] for hitch in context["hitches"]]
    if hitches:
        print("\nHitches:", *hitches, sep="\n")


def _convert(result: guest.Result, out: Path) -> list[Row]:
    with locked(BUILD / "tools"):
        run(["make", JOBS, "-C", ROOT, "tools"])
    for output in ("batches.csv", "trace.pftrace"):
        run([BUILD / "adreno-tsync", "convert", result / "capture", "-o", out / output])
    batches = records.table(out / "batches.csv")
    if not batches:
        raise RigError(f"the module gave no batches; see {result / 'dmesg'}")
    _print_threads(batches)
    return batches


def _report(result: guest.Result, truth: str, out: Path) -> None:
    (out / "truth.csv").write_text("ctx,timestamp,start_ns,end_ns\n" + truth)
    run([BUILD / "adreno-tsync", "report", result / "capture", "--html", out / "report.html",
         "--json", out / "report.json"])
    planted = result / "planted.csv"
    _print_findings(out / "report.json", records.table(planted) if planted.exists() else [])
    print(f"\nOpen {out.relative_to(ROOT)}/report.html. Beside it are batches.csv, truth.csv, and "
          "trace.pftrace for Perfetto.")


def _script(kgsl: str, load: str = "/bin/stutter >planted.csv") -> str:
    return f"""
        load_kgsl {kgsl} drift_ppb=12000 governor=1
        load_tsync
        adreno-tsync record -o capture -- {load}
        save_truth
        """


def on_simulator(chosen: kernel.Kernel, trace: Path | None, out: Path) -> None:
    events = replay.read(trace) if trace else []
    profile = "quest2" if chosen.kgsl_built_in else "quest3"
    script = (_script(profile, "sh -c 'kgsl-script replay stamp=1 </steps >fired'") if events else
              _script(profile))
    guest.standard_files(chosen)
    files: guest.Files = {"bin/adreno-tsync": guest.tool(), "steps": replay.script(events)}
    say(f"Booting Linux {chosen.name} in QEMU with adreno_tsync and a simulated KGSL")
    shutil.rmtree(out, ignore_errors=True)
    # Under icount the CPUs take turns on one clock, so a busy one makes the other's timers late.
    result = guest.boot(chosen, script, out / "guest", files=files, cpus=1)
    batches = _convert(result, out)
    _report(result, _against_trace(batches, events, result / "fired") if events else
            _against_truth(records.paired(batches, records.table(result / "truth.csv"))), out)


def on_real_driver(driver: real.Driver, gpu: str, out: Path) -> None:
    guest.standard_files(driver.kernel)
    files = {"bin/adreno-tsync": guest.tool()}
    say(f"Booting Linux {driver.kernel.name} in QEMU with adreno_tsync and {driver.module.name}, "
        f"over a model of GPU {gpu}")
    shutil.rmtree(out, ignore_errors=True)
    result = real.boot(driver, gpu, _script(""), out / "guest", files=files,
                       route="typed" if driver.source else "by-name")
    _report(result, _against_truth(real.paired(_convert(result, out), real.truth(result))), out)


def main(name: str, trace: Path | None) -> None:
    driver = real.driver()
    if not driver:
        on_simulator(kernel.find(name or kernel.MAIN), trace, OUT)
    elif trace or name not in ("", driver.kernel.name):
        raise RigError(f"KGSL_MODULE is for Linux {driver.kernel.name} alone, and replays no TRACE")
    else:
        on_real_driver(driver, driver.gpus[0], OUT)
