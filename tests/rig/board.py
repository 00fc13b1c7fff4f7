# SPDX-License-Identifier: GPL-2.0
"""Device trees that make QEMU's machine pass for a Snapdragon board with a live counter.

The counter is the 24 MHz wall clock of an intel-hda. The bus of the board is translated so that
the place where its GPU's always-on counter would be lands on that.
"""

from dataclasses import dataclass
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


def _gen7(version: str, counter: int) -> Soc:
    return Soc(f'compatible = "qcom,adreno-gpu-gen7-{version}", "qcom,kgsl-3d0";', "qcom,gen7-gmu",
               "gmu", 0x3d68000, 0x37000, counter)


SOCS = {
    "kona": Soc('compatible = "qcom,kgsl-3d0", "qcom,kgsl-3d"; qcom,chipid = <0x06050002>;',
                "qcom,gpu-gmu", "kgsl_gmu_reg", 0x3d6a000, 0x30000, 0x3d7e220),
    "anorak": _gen7("6-0", 0x3d7e220),
    "kalama": _gen7("2-0", 0x3d7e220),
    "pineapple": _gen7("9-0", 0x3d7e200),
    "sun": Soc('compatible = "qcom,adreno-gpu-gen8-0-0", "qcom,kgsl-3d0";', "qcom,gen8-gmu", "gmu",
               0x3d37000, 0x68000, 0x3d7e100),
}


def qemu_options(folder: Path, soc: Soc, cpus: int, *, overlay: Path | None = None,
                 nodes: str = "", cpu_hz: int = CPU_HZ) -> list[str]:
    """A cpu_hz other than the true one makes the counter drift against MONOTONIC_RAW."""
    blob = folder / "board.dtb"
    source = guest.device_tree(folder, cpus) + f"""
        / {{
            timer {{ clock-frequency = <{cpu_hz}>; }};
            soc: soc {{
                #address-cells = <1>;
                #size-cells = <1>;
                ranges = <0 0 {HDA_COUNTER - soc.counter:#x} 0x8000000>;
                gpu@3d00000 {{
                    {soc.gpu}
                    reg = <0x3d00000 0x40000>, <0x3de0000 0x10000>;
                    reg-names = "kgsl_3d0_reg_memory", "rscc";
                }};
                gmu {{
                    compatible = "{soc.gmu}";
                    reg = <{soc.gmu_base:#x} {soc.gmu_size:#x}>;
                    reg-names = "{soc.gmu_region}";
                }};
                {nodes}
            }};
        }};"""
    (folder / "board.dts").write_text(source)
    run(["dtc", "-q", "-@", "-o", blob, folder / "board.dts"])
    if overlay:
        run(["dtc", "-@", "-Idts", "-Odtb", "-o", folder / "overlay.dtbo", overlay])
        run(["fdtoverlay", "-i", blob, "-o", blob, folder / "overlay.dtbo"])
    return ["-dtb", str(blob), "-device", "intel-hda"]
