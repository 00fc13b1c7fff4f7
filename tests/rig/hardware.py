# SPDX-License-Identifier: GPL-2.0
"""Boards for the hardware model in tests/hardware: their device trees and firmware."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import guest, modules
from .host import run
from .kernel import Kernel

# As in tests/hardware/model.h
BASE = 0x0c000000
# The simulator's, so that a load sees the same GPU on both. The first is also the default.
LEVELS_MHZ = (690, 640, 599, 545, 492, 456, 421, 350, 285)
# Any short file of zeros passes for firmware.
FIRMWARE = bytes(64)
# Shared peripheral interrupts that QEMU keeps for devices that are not there
GPU_IRQ, HFI_IRQ, GMU_IRQ = (f"<0 {number} 4>" for number in range(120, 123))


@dataclass(frozen=True)
class Gpu:
    chip_id: int
    generation: int
    compatible: str
    firmware: str

    @property
    def has_gmu(self) -> bool:
        """Without one, the driver uses the software dispatcher."""
        return self.generation > 6

    @property
    def mark(self) -> str:
        """A string that is in any driver that knows it. Older GPUs are known by their chip id."""
        return self.compatible if self.has_gmu else self.firmware.split()[0]


GPUS = {
    "a610": Gpu(0x06010000, 6, "qcom,adreno-gpu-a610", "a630_sqe.fw a610_zap.mdt a610_zap.mbn"),
    "gen7-2-0": Gpu(0x43050a01, 7, "qcom,adreno-gpu-gen7-2-0",
                    "a740_sqe.fw gmu_gen70200.bin a740_zap.mbn"),
    "gen7-6-0": Gpu(0x43050b00, 7, "qcom,adreno-gpu-gen7-6-0",
                    "a740v3_sqe.fw gmu_gen70200.bin a740v3_zap.mdt"),
    "gen7-9-0": Gpu(0x43051401, 7, "qcom,adreno-gpu-gen7-9-0",
                    "gen70900_sqe.fw gen70900_aqe.fw gmu_gen70900.bin gen70900_zap.mbn"),
    "gen8-0-0": Gpu(0x44050000, 8, "qcom,adreno-gpu-gen8-0-0",
                    "gen80000_sqe.fw gen80000_aqe.fw gen80000_gmu.bin gen80000_zap.mbn"),
}
WITH_COMPUTE_RING = ("gen7-2-0", "gen7-9-0", "gen8-0-0")
# A gen8's also need a coprocessor, which is not modelled.
WITH_HARDWARE_FENCES = ("gen7-9-0",)


def _regions(**regions: tuple[int, int]) -> str:
    cells = " ".join(f"{BASE + offset:#x} {size:#x}" for offset, size in regions.values())
    names = ", ".join(f'"{name}"' for name in regions)
    return f"reg = <{cells}>; reg-names = {names};"


def _gmu_node(gpu: Gpu) -> str:
    return f"""
        gmu {{
            compatible = "qcom,gen{gpu.generation}-gmu";
            {_regions(gmu=(0x68000, 0x37000), gmu_pdc=(0x100000, 0x10000))}
            interrupts = {HFI_IRQ}, {GMU_IRQ};
            interrupt-names = "hfi", "gmu";
            clocks = <&model>;
            clock-names = "gmu_clk";
            vddcx-supply = <&cx>;
            vdd-supply = <&gx>;
            iommus = <&model 2>;
        }};"""


def _gpu_node(gpu: Gpu) -> str:
    levels = "".join(f"""
        qcom,gpu-pwrlevel@{level} {{
            reg = <{level}>;
            qcom,gpu-freq = <{mhz}000000>;
            qcom,level = <{256 - 16 * level}>;
            qcom,bus-freq = <{len(LEVELS_MHZ) - level}>;
        }};""" for level, mhz in enumerate(LEVELS_MHZ))
    bus = " ".join(str(step * 1000000) for step in range(len(LEVELS_MHZ) + 1))
    own = {"rscc": (0x50000, 0x10000)} if gpu.has_gmu else {"gmu_wrapper": (0x6a000, 0x30000)}
    power = "" if gpu.has_gmu else """
        clocks = <&model>; clock-names = "core_clk"; vddcx-supply = <&cx>; vdd-supply = <&gx>;"""
    return f"""
        gpu {{
            compatible = "{gpu.compatible}", "qcom,kgsl-3d0";
            {_regions(kgsl_3d0_reg_memory=(0, 0x68000 if gpu.has_gmu else 0xa0000),
                      cx_dbgc=(0x61000, 0x800), cx_misc=(0x9e000, 0x2000), **own)}
            interrupts = {GPU_IRQ};
            interrupt-names = "kgsl_3d0_irq";
            {power}
            qcom,chipid = <{gpu.chip_id:#x}>;
            qcom,initial-pwrlevel = <0>;
            qcom,no-nap;
            qcom,bus-table-ddr = <{bus}>;
            qcom,bus-table-cnoc = <0 100>;
            qcom,gpu-mempools {{
                compatible = "qcom,gpu-mempools";
                pool {{ reg = <0>; qcom,mempool-page-size = <4096>; }};
            }};
            zap-shader {{ memory-region = <&zap>; }};
            qcom,gpu-pwrlevels {{ #address-cells = <1>; #size-cells = <0>; {levels} }};
        }};"""


def _smmu_node(gpu: Gpu) -> str:
    streams = {"gfx3d_user": 0, "gfx3d_lpac" if gpu.has_gmu else "gfx3d_secure": 1}
    banks = "".join(f"""
        {name} {{
            compatible = "qcom,smmu-kgsl-cb";
            iommus = <&model {stream}>;
            interrupts = <0 {123 + stream} 1>;
        }};""" for name, stream in streams.items())
    return f"""
        smmu {{
            compatible = "qcom,kgsl-smmu-v2";
            reg = <{BASE + 0x110000:#x} 0x40000>;
            vddcx-supply = <&cx>;
            {banks}
        }};"""


def _device_tree(gpu: Gpu) -> str:
    return f"""
        / {{
            reserved-memory {{
                #address-cells = <2>; #size-cells = <2>; ranges;
                zap: zap@7f000000 {{ reg = <0 0x7f000000 0 0x10000>; no-map; }};
                pool: pool@7c000000 {{
                    compatible = "shared-dma-pool"; reg = <0 0x7c000000 0 0x2000000>; no-map;
                }};
            }};
            soc {{
                compatible = "simple-bus";
                #address-cells = <1>; #size-cells = <1>;
                ranges = <0 0 0 0x10000000>;
                model: model {{
                    compatible = "adreno-tsync,model", "qcom,adreno-smmu";
                    interrupts = {GPU_IRQ}, {HFI_IRQ};
                    memory-region = <&pool>;
                    #iommu-cells = <1>; #clock-cells = <0>;
                    generation = <{gpu.generation}>;
                    cx: cx {{ }};
                    gx: gx {{ }};
                }};
                {_gpu_node(gpu)}
                {_smmu_node(gpu)}
                {_gmu_node(gpu) if gpu.has_gmu else ""}
            }};
        }};"""


def boot(kernel: Kernel, gpu: Gpu, script: str, out: Path, *, files: guest.Files | None = None,
         cpus: int = 1, **options: Any) -> guest.Result:
    """guest.boot() on a board with that GPU, and with no simulator. The model is /adreno_model.ko.

    One CPU is the default, since under icount a second makes the model's timers late.
    """
    kernel.build()
    own: dict[str, Path | bytes] = {
        f"lib/firmware/{folder}{name}": FIRMWARE for name in gpu.firmware.split()
        for folder in ("", "qcom/")}
    own["adreno_model.ko"] = modules.model(kernel)
    with tempfile.TemporaryDirectory() as folder:
        source, blob = Path(folder, "board.dts"), Path(folder, "board.dtb")
        source.write_text(guest.device_tree(Path(folder), cpus) + _device_tree(gpu))
        run(["dtc", "-q", "-o", blob, source])
        return guest.boot(kernel, script, out, files={**own, **(files or {})}, cpus=cpus,
                          qemu=["-dtb", str(blob)], image=kernel.image_without_kgsl, **options)
