# SPDX-License-Identifier: GPL-2.0
"""Direct reads of a live register, with QEMU watching each one."""

import dataclasses
import difflib
import re

import pytest

from rig import board, records
from rig.host import ROOT, run

from .checks import against_truth

OPEN_MARK, CLOSE_MARK, LOW_WORD = 0x03, 0x02, 0x30
BINDING = ROOT / "Documentation/devicetree/bindings/gpu/qcom,adreno-always-on-counter.yaml"
ANORAK = board.SOCS["anorak"]


def counter_node(address, size=8, extra=""):
    return (f'counter {{ compatible = "qcom,adreno-always-on-counter"; '
            f'reg = <{address:#x} {size}>; {extra} }};')


@pytest.fixture
def watch(boot, tmp_path):
    """Run a load on a board. Returns the result and the module's reads, in each safe window."""
    def watched(kernel, soc, parameters="", profile="quest3", ms=1000, **tree):
        options = board.qemu_options(tmp_path, soc, 1, **tree)
        result = boot(kernel, f"""
            load_kgsl {profile} hda_cpu_hz={tree.get("cpu_hz", board.CPU_HZ)} idle_ms=80
            load_tsync {parameters}
            ring-reader read -- xr-load ms={ms} awake_min_ms=400 awake_max_ms=500 sleep_ms=200 >ring
            save_truth
            save_sysfs
            """, cpus=1, qemu=options + ["-trace", "memory_region_ops_read",
                                         "-D", str(tmp_path / "reads")])
        windows, inside = [], False
        for line in (tmp_path / "reads").read_text().splitlines():
            if "intel-hda" not in line:
                continue
            offset = int(re.search(r"addr (0x\w+)", line)[1], 16) & 0x3fff
            if offset == OPEN_MARK:
                windows.append([])
            elif offset != CLOSE_MARK:
                assert inside, f"a read outside the safe window: {line}"
                windows[-1].append(offset)
            inside = offset != CLOSE_MARK
        assert len(windows) > 100 and all(window[0] == LOW_WORD for window in windows)
        return result, [window[1:] for window in windows if window[1:]]
    return watched


def check_direct(result, reads):
    sysfs = result.sysfs()
    assert (sysfs["direct"], sysfs["source"], sysfs["verdict"]) == ("on", "direct", "locked")
    assert len(reads) > 50
    assert {tuple(window) for window in reads} == {(0x34, 0x30, 0x30, 0x34)}
    return [records.error_ns(*pair) for pair in against_truth(result)[-100:] if pair[0].start_ns]


@pytest.mark.parametrize("cells", [1, 2])
@pytest.mark.parametrize("name", board.SOCS)
def test_overlay_changes_nothing_that_the_board_has(tmp_path, name, cells):
    def lines(**tree):
        board.qemu_options(tmp_path, dataclasses.replace(board.SOCS[name], cells=cells), 1, **tree)
        source = run(["dtc", "-q", "-Idtb", "-Odts", tmp_path / "board.dtb"])
        return [line for line in source.splitlines() if "-seed = " not in line]
    before, after = lines(), lines(overlay=ROOT / f"dts/{name}.dtso")
    assert {change[0] for change in difflib.SequenceMatcher(None, before, after).get_opcodes()} == {
        "equal", "insert"}


@pytest.mark.parametrize("name, cells", [*((name, soc.cells) for name, soc in board.SOCS.items()),
                                         ("anorak", 2)])
def test_overlay_names_the_counter(watch, main_kernel, name, cells):
    soc = dataclasses.replace(board.SOCS[name], cells=cells)
    result, reads = watch(main_kernel, soc, overlay=ROOT / f"dts/{name}.dtso",
                          profile="quest2" if name == "kona" else "quest3")
    assert max(check_direct(result, reads)) < 200
    assert result.sysfs()["nominal_hz"] == str(board.HDA_HZ), "found with no help"


@pytest.mark.parametrize("name", board.SOCS | board.VARIANTS)
def test_address_is_derived_from_the_gpu(watch, main_kernel, name):
    result, reads = watch(main_kernel, (board.SOCS | board.VARIANTS)[name],
                          f"direct=1 nominal_hz={board.HDA_HZ}", cpu_hz=board.CPU_HZ + 5000)
    assert max(check_direct(result, reads)) < 200
    assert abs(int(result.sysfs()["rate_ppb"]) - 80000) < 1000


def test_direct_reads_under_the_debug_options(watch, debug_kernel):
    check_direct(*watch(debug_kernel, ANORAK, nodes=counter_node(
        ANORAK.counter, extra=f"clock-frequency = <{board.HDA_HZ}>;")))


def changed(**members):
    return dataclasses.replace(ANORAK, **members)


OUTSIDE = "refused: the address is outside the GPU's and the GMU's registers"
REFUSALS = {
    "not asked": (ANORAK, "", "", "off"),
    "switched off": (ANORAK, "direct=0", counter_node(ANORAK.counter), "off"),
    "no GPU": (changed(gpu='compatible = "qcom,adreno";'), "direct=1", "",
               "refused: the device tree has no qcom,kgsl-3d0 node with kgsl_3d0_reg_memory"),
    "disabled GPU": (changed(gpu=ANORAK.gpu + 'status = "disabled";'), "direct=1", "",
                     "refused: the device tree has no qcom,kgsl-3d0 node with kgsl_3d0_reg_memory"),
    "unknown GPU": (changed(gpu='compatible = "qcom,adreno-gpu-gen7-3-0", "qcom,kgsl-3d0";'),
                    "direct=1", "", "refused: unknown GPU"),
    "unknown GPU, no drm": (changed(gpu='compatible = "qcom,adreno-gpu-a643", "qcom,kgsl";'),
                            "direct=1", "", "refused: unknown GPU"),
    "unknown chip": (changed(gpu='compatible = "qcom,kgsl-3d0"; qcom,chipid = <0x06040001>;'),
                     "direct=1", "", "refused: unknown GPU"),
    "no GMU": (changed(gmu="qcom,something-else"), "direct=1", "", OUTSIDE),
    "GMU too small": (changed(gmu_size=0x16220), "direct=1", "", OUTSIDE),
    "high word outside": (changed(gmu_size=0x16224), "", counter_node(ANORAK.counter), OUTSIDE),
    "below the GMU": (changed(gmu_base=ANORAK.counter + 4), "", counter_node(ANORAK.counter),
                      OUTSIDE),
    "unclocked region": (ANORAK, "", counter_node(0x3de0000), OUTSIDE),
    "unaligned": (ANORAK, "", counter_node(ANORAK.counter + 2),
                  "refused: the address is not aligned"),
    "wrong size": (ANORAK, "", counter_node(ANORAK.counter, 4),
                   "refused: the overlay's reg is not one 8-byte register"),
    "absurd frequency": (ANORAK, "", counter_node(ANORAK.counter, extra="clock-frequency = <5>;"),
                         "refused: the overlay's clock-frequency is not between 1 MHz and 1 GHz"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusal_comes_before_any_read(watch, main_kernel, case):
    soc, parameters, nodes, state = REFUSALS[case]
    result, reads = watch(main_kernel, soc, parameters, ms=400, nodes=nodes)
    assert not reads
    assert (result.sysfs()["direct"], result.sysfs()["source"]) == (state, "sync")
    assert result.text("dmesg").count(state.removeprefix("refused")) >= (state != "off")
    against_truth(result)


def test_wrong_register_falls_back_to_passive(watch, main_kernel):
    result, reads = watch(main_kernel, ANORAK, nodes=counter_node(ANORAK.counter + 0x10))
    assert len(reads) == 8
    assert result.sysfs()["direct"] == "refused: the register disagrees with KGSL's ticks"
    assert result.text("dmesg").count("staying passive: the register disagrees") == 1
    assert result.sysfs()["verdict"] == "locked"
    against_truth(result)


def test_read_across_a_carry_is_dropped(tmp_path):
    """intel-hda has no high word, so this runs direct.c on the host, with a made-up register."""
    (tmp_path / "linux").mkdir()
    for header in "io", "timekeeping":
        (tmp_path / f"linux/{header}.h").touch()
    driver = ROOT / "drivers/gpu/adreno_tsync"
    run(["gcc", "-O1", "-Wall", "-Werror", "-fsanitize=undefined", "-fno-sanitize-recover",
         f"-I{tmp_path}", f"-I{driver}", f"-I{ROOT}/include", f"-I{ROOT}/tools/include",
         ROOT / "tests/guest/direct_carry.c", driver / "core/fit.c", "-o", tmp_path / "carry"])
    rows = [line.split(maxsplit=2) for line in run([tmp_path / "carry"]).splitlines()]
    assert {state for _, _, state in rows} == {"on"}, "a carry counted against the register"
    assert {outcome for _, outcome, _ in rows} == {"right", "dropped"}
    assert rows[0][1] == rows[-1][1] == "right"


def test_binding_passes_dt_schema_and_judges_the_overlays(tmp_path):
    assert run(["dt-doc-validate", "-u", BINDING.parents[1], BINDING]) == ""

    def complaints(**tree):
        board.qemu_options(tmp_path, ANORAK, 1, **tree)
        # This dt-schema can read a blob only with all of the kernel's bindings to hand.
        run(["dtc", "-q", "-Idtb", "-Odts", "-o", "merged.dts", "board.dtb"], cwd=tmp_path)
        run(["dtc", "-q", "-Idts", "-Oyaml", "-o", "board.yaml", "merged.dts"], cwd=tmp_path)
        report = run(["dt-validate", "-s", BINDING.parents[1], "board.yaml"], cwd=tmp_path)
        return [line for line in report.splitlines() if ": counter" in line]
    for name in board.SOCS:
        assert not complaints(overlay=ROOT / f"dts/{name}.dtso")
    assert complaints(nodes=counter_node(ANORAK.counter, extra="colour = <1>;"))
