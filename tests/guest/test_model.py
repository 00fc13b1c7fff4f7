# SPDX-License-Identifier: GPL-2.0
"""The hardware model, driven as KGSL drives it, by a script through tests/hardware/instruments.

The truth that it logs is what tests of real drivers go by. Here that is held to what was asked of
the model, and to the ticks that it gives the driver.
"""

import re
from types import SimpleNamespace as Row

import pytest

from rig import hardware, modules, records

MS = 10**6
DRIFT_PPB = 400_000
NS_A_TICK = 1e9 / 19.2e6 / (1 + DRIFT_PPB / 1e9)
# The script's clock is read so long, at most, before the model's. A timer is late by less.
SLACK_NS = 20_000
BUFFER = 0x10000000
# Offsets into the buffer
JOBS, RESULTS, RECORDS, QUEUE_TABLE, QUEUES, RINGS = 0, 0x400, 0x800, 0x1000, 0x2000, 0x10000
HANG_DETECTED, HANG_SILENT = 1, 2


class Script:
    """Commands for the poke module. run() gives each question's answer under its name."""

    def __init__(self):
        self.lines, self.names = [], []

    def do(self, command, *numbers):
        words = " ".join(n if isinstance(n, str) else f"{n:x}" for n in numbers)
        self.lines.append(f"echo {command} {words} >/sys/module/poke/parameters/do")

    def ask(self, name, command, *numbers):
        self.names.append(name)
        self.do(command, *numbers)

    def sleep(self, ms):
        self.lines.append(f"usleep {ms * 1000}")

    def job(self, number, ms, hang=0):
        """Returns its address, as two words. The truth names it by its number."""
        self.do("store", JOBS + 32 * number, 0x70100007, hang, ms * MS, 0, number, 0)
        return BUFFER + JOBS + 32 * number, 0

    def run(self, kernel, gpu, out):
        kernel.build()
        result = hardware.boot(kernel, hardware.GPUS[gpu], f"""
            insmod /adreno_model.ko drift_ppb={DRIFT_PPB}
            insmod /poke.ko
            echo table >/sys/module/poke/parameters/do
            TABLE=$(printf %x "$(dmesg | awk '/poke: [0-9]/ {{ print $NF }}')")
            {chr(10).join(self.lines)}
            cat /proc/adreno_model_truth >hardware.csv
            """, out, files={"poke.ko": modules.instrument(kernel, "poke")})
        _, *answers = re.findall(r"poke: (\d+) (\d+)", result.text("dmesg"))
        said = {name: Row(ns=int(ns), value=int(value))
                for name, (ns, value) in zip(self.names, answers, strict=True)}
        return said, records.table(result / "hardware.csv")


def shared(offset):
    """The address of the driver's own memory, as two words"""
    return BUFFER + offset, 1 << 16


def fates(truth):
    return {row.value: row for row in truth if row.what in ("ran", "hung")}


def check_ticks(truth, pairs):
    """Each pair is ticks and the true time of them. The counter began at the first power-on."""
    on_ns = next(row.ns for row in truth if row.what == "on")
    for ticks, ns in pairs:
        assert 0 <= ns - on_ns - ticks * NS_A_TICK < NS_A_TICK + 1


def check_preempted(low, high, low_ms, high_ms):
    assert low.start_ns < high.start_ns < high.ns < low.ns
    assert 0 <= low.active_ns - low_ms * MS < SLACK_NS
    assert 0 <= high.active_ns - high_ms * MS < SLACK_NS
    assert high.ns - high.start_ns == high.active_ns
    assert 0 <= low.ns - low.start_ns - low.active_ns - high.active_ns < 5 * SLACK_NS


def test_power_counter_and_suspend(main_kernel, tmp_path):
    script = Script()
    script.ask("unpowered", "get", 0x1f888)
    for life in 1, 2:
        script.do("power", 1)
        script.ask(f"kept{life}", "get", 0x1234)
        script.do("set", 0x1234, 77)
        script.ask(f"written{life}", "get", 0x1234)
        script.sleep(500)
        script.ask(f"ticks{life}", "get", 0x1f888)
        script.lines.append("deep_suspend")
        script.ask(f"resumed{life}", "get", 0x1f888)
        script.do("power", 0)
    said, truth = script.run(main_kernel, "a610", tmp_path)
    assert [(row.what, row.value) for row in truth if row.what != "mhz"] == [
        ("unpowered_access", 0x1f888), *[("on", 0), ("off", 0)] * 2]
    for life, on in enumerate((row for row in truth if row.what == "on"), 1):
        assert (said[f"kept{life}"].value, said[f"written{life}"].value) == (0, 77)
        for name, asleep_ns in ("ticks", 0), ("resumed", 50 * MS):
            read = said[f"{name}{life}"]
            assert 0 < read.value * NS_A_TICK - (read.ns - on.ns) - asleep_ns < SLACK_NS


def packet(operation, *words):
    return [0x70000000 | operation << 16 | len(words), *words]


def batch_packets(number, job):
    """Switches page table, and copies the counter around the job. Then a timestamp interrupts."""
    result = RESULTS + 32 * number
    return [*packet(0x53, "$TABLE", 0), *packet(0x3e, 2 << 18 | 0x980, *shared(result)),
            *packet(0x3f, *job, 8), *packet(0x3e, 2 << 18 | 0x980, *shared(result + 8)),
            *packet(0x46, 1 << 31, *shared(result + 16), 100 + number)]


def test_rings_run_preempt_and_hang(main_kernel, tmp_path):
    script = Script()
    rings = [RINGS, RINGS + 0x8000]
    low, high = batch_packets(1, script.job(1, 40)), batch_packets(2, script.job(2, 5))
    hang = batch_packets(3, script.job(3, 1, HANG_DETECTED))
    for offset, packets in (rings[0], low), (rings[1], high), (rings[0] + 4 * len(low), hang):
        script.do("store", offset, *packets)
    for index, written in enumerate([len(low), len(high)]):
        script.do("store", RECORDS + 64 * index + 24, written, 0, *shared(RESULTS + 4 * index),
                  *shared(rings[index]))

    def set_pair(register, words):
        script.do("set", register, words[0])
        script.do("set", register + 1, words[1])

    script.do("power", 1)
    script.do("clock", 345 * 10**6)
    set_pair(0x800, shared(rings[0]))
    set_pair(0x804, shared(RESULTS))
    script.do("set", 0x38, 0xffffffff)
    script.do("set", 0x507, 6)
    script.do("set", 0x808, 1)
    script.do("set", 0x807, len(low))
    for ring in 1, 0:
        script.sleep(15)
        set_pair(0x8a3, shared(RECORDS + 64 * ring))
        script.do("set", 0x8a0, 1)
    script.sleep(80)
    for name, register in ("causes", 0x201), ("idle", 0x210), ("cycles", 0x400 + 2 * 14):
        script.ask(name, "get", register)
    script.do("set", 0x37, 0xffffffff)
    script.do("set", 0x807, len(low) + len(hang))
    script.sleep(10)
    script.ask("hung", "get", 0x201)
    script.ask("busy", "get", 0x210)
    script.ask("interrupts", "interrupts")
    for number in 1, 2, 3:
        for index, name in enumerate(["start", "end", "timestamp"]):
            script.ask(f"{name}{number}", "load", RESULTS + 32 * number + 8 * index)
    said, truth = script.run(main_kernel, "a610", tmp_path)
    value = {name: answer.value for name, answer in said.items()}

    ran = fates(truth)
    assert [(number, row.what) for number, row in ran.items()] == [
        (2, "ran"), (1, "ran"), (3, "hung")]
    # At half the top clock
    assert 0 <= ran[1].active_ns - 80 * MS < SLACK_NS and 0 <= ran[2].active_ns - 10 * MS < SLACK_NS
    assert ran[1].start_ns < ran[2].start_ns < ran[2].ns < ran[1].ns
    assert value["cycles"] == pytest.approx(45 * 690_000, rel=0.001)
    check_ticks(truth, [(value[f"start{n}"], ran[n].start_ns) for n in (1, 2, 3)]
                + [(value[f"end{n}"], ran[n].ns) for n in (1, 2)])
    assert [value[f"timestamp{n}"] for n in (1, 2, 3)] == [101, 102, 0]
    assert (value["causes"], value["hung"]) == (1 << 8 | 1 << 20, 1 << 23)
    assert value["interrupts"] == 5 and value["busy"] and not value["idle"]
    assert {row.what for row in truth} == {"on", "mhz", "ran", "hung"}


class Gmu(Script):
    """The table has the queues of commands and replies. Each context has one of its own too."""
    COMMANDS, REPLIES = 0, 1
    WORDS = 256

    def __init__(self):
        super().__init__()
        self.written = {}
        self.do("store", QUEUE_TABLE + 16, 2)
        for queue in self.COMMANDS, self.REPLIES:
            self.do("store", QUEUE_TABLE + 24 + 48 * queue, 0, BUFFER + self.start(queue), 0,
                    self.WORDS)
        self.do("power", 1)
        self.do("set", 0x1f985, BUFFER + QUEUE_TABLE)
        self.do("set", 0x1f800, 0)

    def start(self, queue):
        return QUEUES + 4 * self.WORDS * queue

    def header(self, context):
        return RECORDS + 64 * context

    def send(self, queue, identity, *words):
        """A queue other than COMMANDS is that of the context of that number."""
        at = self.written.get(queue, 0)
        self.do("store", self.start(queue) + 4 * at, identity | len(words) + 1 << 8, *words)
        self.written[queue] = at + (len(words) + 4) // 4 * 4
        self.do("store", self.header(queue) + 24 if queue else QUEUE_TABLE + 24 + 44,
                self.written[queue])
        self.do("set", 0x1f994, 2 if queue else 1)

    def register(self, context, flags):
        self.do("store", self.header(context), 0, BUFFER + self.start(context), self.WORDS)
        self.send(self.COMMANDS, 128, context, flags, "$TABLE", 0)
        self.send(self.COMMANDS, 134, context, *shared(RESULTS + 8 * context),
                  *shared(RESULTS + 8 * context + 4), 0, 0, 0, BUFFER + self.header(context))

    def issue(self, context, number, ms, hang=0):
        self.send(context, 130, context, 0, number, 0, 0, 1, 0, *self.job(number, ms, hang), 32)

    def run(self, kernel, gpu, out):
        """Also returns the replies but for acknowledgements, each as a list of words."""
        for index in range(self.WORDS):
            self.ask(index, "load", self.start(self.REPLIES) + 4 * index)
        said, truth = super().run(kernel, gpu, out)
        words, replies = [said[index].value for index in range(self.WORDS)], []
        while words[0]:
            length = words[0] >> 8 & 0xff
            replies += [words[:length]] * (not words[0] & 1 << 16)
            words = words[(length + 3) // 4 * 4:]
        return said, truth, replies


@pytest.mark.parametrize("gpu, counter", [("gen7-6-0", 0x1f888), ("gen8-0-0", 0x1f840)])
def test_gmu_schedules_by_priority_fence_and_ring(main_kernel, tmp_path, gpu, counter):
    gmu = Gmu()
    game, compositor, waiter, compute = 2, 3, 4, 5
    gmu.ask("booted", "get", 0x1f81c)
    gmu.send(gmu.COMMANDS, 4, 3, 0, 0, 0, 0, 0, 0, 345_000, 0, 0, 690_000)
    gmu.send(gmu.COMMANDS, 30, 0, 1)
    for context, flags in (game, 8 << 12), (compositor, 1 << 12), (waiter, 0), (compute, 1 << 29):
        gmu.register(context, flags)
    gmu.issue(game, 1, 30)
    gmu.send(waiter, 152, 0, 0, 9, 1, game, 0, 1, 0, 1, 0)
    gmu.issue(waiter, 4, 1)
    gmu.issue(compute, 5, 10)
    gmu.issue(compositor, 2, 3)
    gmu.ask("waiting", "load", gmu.header(waiter) + 16)
    gmu.sleep(100)
    gmu.ask("waited", "load", gmu.header(waiter) + 16)
    gmu.ask("signalled", "load", gmu.header(game) + 12)
    gmu.ask("counter", "get", counter)
    gmu.issue(game, 6, 1, HANG_SILENT)
    gmu.sleep(2100)
    said, truth, replies = gmu.run(main_kernel, gpu, tmp_path)

    ran = fates(truth)
    assert [said[name].value for name in ("booted", "waiting", "waited", "signalled")] == [
        0x100, 0, 9, 1]
    assert [row.value for row in truth if row.what == "mhz"] == [345]
    check_preempted(ran[1], ran[2], 60, 6)
    assert ran[1].ns < ran[4].start_ns, "its fence held it back, though its ring is the highest"
    assert ran[1].start_ns < ran[5].start_ns < ran[5].ns < ran[1].ns
    assert ran[5].ns - ran[5].start_ns == ran[5].active_ns
    assert 0 < said["counter"].value * NS_A_TICK - (said["counter"].ns - truth[0].ns) < SLACK_NS

    *retired, bad = replies
    assert [(words[0] & 0xff, words[1], words[2]) for words in retired] == [
        (133, compositor, 2), (133, compute, 5), (133, game, 1), (133, waiter, 4)]
    for words in retired:
        true, (on_ring, start, end, seen, active) = ran[words[2]], words[4:14:2]
        check_ticks(truth, [(start, true.start_ns), (end, true.ns)])
        assert on_ring <= start < end < seen
        assert active * NS_A_TICK == pytest.approx(true.active_ns, abs=NS_A_TICK + 1)
    assert ran[6].what == "hung" and (bad[0] & 0xff, bad[2], bad[4], bad[8]) == (150, game, 6, 603)
    assert {row.what for row in truth} == {"on", "mhz", "ran", "hung"}
