# SPDX-License-Identifier: GPL-2.0
"""Device trees that make QEMU's machine pass for a Snapdragon board with a live counter.

The counter is the 24 MHz wall clock of an intel-hda. The bus of the board is translated so that
the place where its GPU's always-on counter would be lands on that.
"""

from dataclasses import dataclass, replace
from pathlib import Path

from . import guest
from .host import run

HDA_COUNTER = 0x10000030
HDA_HZ = 24_000_000
CPU_HZ = 62_500_000


@dataclass(frozen=True)
class Soc:
    gpu: str
    gmu: str
    gmu_region: str
    gmu_base: int
    gmu_size: int
    counter: int
    cells: int = 1

    def numbers(self, *values: int) -> str:
        """Addresses and sizes, in as many cells each as the bus has."""
        return " ".join("0 " * (self.cells - 1) + hex(value) for value in values)


def _gen7(version: str, counter: int) -> Soc:
    return Soc(f'compatible = "qcom,adreno-gpu-gen7-{version}", "qcom,kgsl-3d0";', "qcom,gen7-gmu",
               "gmu", 0x3d68000, 0x37000, counter)


def _gen8(version: str, cells: int = 1) -> Soc:
    return Soc(f'compatible = "qcom,adreno-gpu-gen8-{version}", "qcom,kgsl-3d0";', "qcom,gen8-gmu",
               "gmu", 0x3d37000, 0x68000, 0x3d7e100, cells)


# Each has an overlay of its name.
SOCS = {
    "kona": Soc('compatible = "qcom,kgsl-3d0", "qcom,kgsl-3d"; qcom,chipid = <0x06050002>;',
                "qcom,gpu-gmu", "kgsl_gmu_reg", 0x3d6a000, 0x30000, 0x3d7e220),
    "anorak": _gen7("6-0", 0x3d7e220),
    "kalama": _gen7("2-0", 0x3d7e220),
    "pineapple": _gen7("9-0", 0x3d7e200),
    "sun": _gen8("0-0"),
    "canoe": _gen8("2-0", cells=2),
}
VARIANTS = {
    "kalama-v2": _gen7("2-1", 0x3d7e220),
    "pineapple-v2": _gen7("9-1", 0x3d7e200),
    "sun-v2": _gen8("0-1"),
    "qualcomm-linux": replace(SOCS["kalama"], cells=2,
                              gpu='compatible = "qcom,adreno-gpu-gen7-2-0", "qcom,kgsl";'),
}


def qemu_options(folder: Path, soc: Soc, cpus: int, *, overlay: Path | None = None,
                 nodes: str = "", cpu_hz: int = CPU_HZ) -> list[str]:
    """A cpu_hz other than the true one makes the counter drift against MONOTONIC_RAW."""
    blob = folder / "board.dtb"
    source = guest.device_tree(folder, cpus) + f"""
        / {{
            timer {{ clock-frequency = <{cpu_hz}>; }};
            soc: soc {{
                #address-cells = <{soc.cells}>;
                #size-cells = <{soc.cells}>;
                ranges = <{soc.numbers(0)} 0 {HDA_COUNTER - soc.counter:#x}
                          {soc.numbers(0x8000000)}>;
                gpu@3d00000 {{
                    {soc.gpu}
                    reg = <{soc.numbers(0x3d00000, 0x40000, 0x3de0000, 0x10000)}>;
                    reg-names = "kgsl_3d0_reg_memory", "rscc";
                }};
                gmu {{
                    compatible = "{soc.gmu}";
                    reg = <{soc.numbers(soc.gmu_base, soc.gmu_size)}>;
                    reg-names = "{soc.gmu_region}";
                }};
                {nodes}
            }};
        }};"""
    (folder / "board.dts").write_text(source)
    run(["dtc", "-q", "-@", "-o", blob, folder / "board.dts"])
    if overlay:
        run(["dtc", "-q", "-@", "-Idts", "-Odtb", "-o", folder / "overlay.dtbo", overlay])
        run(["fdtoverlay", "-i", blob, "-o", blob, folder / "overlay.dtbo"])
    return ["-dtb", str(blob), "-device", "intel-hda"]
