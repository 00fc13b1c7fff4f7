# SPDX-License-Identifier: GPL-2.0
"""make check-symbols: a module's imports against GKI symbol lists."""

import subprocess

import pytest

from rig.host import BUILD, CROSS, ROOT, clean_environment

GKI_5_10 = ROOT.parent / "shared/data/gki-5.10-symbols.txt"

MODULE = """
char this_module[8] __attribute__((section(".gnu.linkonce.this_module")));
extern void kfree(void), ktime_get(void), ktime_get_raw(void);
extern void optional(void) __attribute__((weak));
void defined_here(void) { kfree(); ktime_get(); ktime_get_raw(); optional(); }
"""


def make(*arguments):
    return subprocess.run(["make", "-s", "-C", ROOT, *arguments], env=clean_environment(),
                          capture_output=True, text=True)


@pytest.fixture(scope="module")
def module(tmp_path_factory):
    path = tmp_path_factory.mktemp("module") / "sample.ko"
    subprocess.run([f"{CROSS}gcc", "-fno-pic", "-xc", "-c", "-", "-o", path], input=MODULE,
                   text=True, check=True)
    return path


@pytest.fixture
def check(module, tmp_path):
    def run(*lists, module=module):
        for index, text in enumerate(lists):
            (tmp_path / f"list{index}").write_bytes(text.encode())
        return make("check-symbols", f"MODULE={module}", f"SYMBOLS={tmp_path}/list*")
    return run


@pytest.mark.parametrize("lists", [
    ["kfree\nktime_get\nktime_get_raw"],
    ["[abi_symbol_list]\n# commonly used\n  kfree\n\n  ktime_get # why\n\tktime_get_raw\n"],
    ["\ufeff[abi_whitelist]\r\n  kfree\r\n  ktime_get\r\n  ktime_get_raw\r\n"],
    ["kfree", "[abi_symbol_list]\n", "ktime_get\nktime_get_raw\nunused\n"],
    ["[abi_symbol_list]\n  kfree[abi_symbol_list]\n  ktime_get\n  ktime_get_raw\n"],
], ids=["plain", "sections", "from_windows", "union", "joined"])
def test_listed_imports_pass(check, lists):
    done = check(*lists)
    assert (done.returncode, done.stdout) == (0, "")
    assert "all 3 imports are listed" in done.stderr


def test_unlisted_imports_are_named(check):
    done = check("ktime_get\n# kfree\nktime_get_raw_fast_ns\n")
    assert done.returncode != 0
    assert done.stdout.split() == ["kfree", "ktime_get_raw"]
    assert "2 of 3 imports are on no list" in done.stderr


@pytest.mark.parametrize("lists, message", [
    ([], "cannot read the list"),
    (["[abi_symbol_list]\n"], "no symbols are listed"),
    (["kfree\n0x1234\tktime_get\tvmlinux\tEXPORT_SYMBOL\n"], "list0:2: not a symbol name"),
], ids=["absent", "empty", "symvers"])
def test_bad_list_is_refused(check, lists, message):
    done = check(*lists)
    assert done.returncode != 0 and done.stdout == ""
    assert message in done.stderr


@pytest.mark.parametrize("path, message", [
    ("/bin/sh", "is not an uncompressed kernel module"),
    ("Makefile", "is not an uncompressed kernel module"),
    ("absent.ko", "build the module first"),
])
def test_bad_module_is_refused(check, path, message):
    done = check("kfree\n", module=path)
    assert done.returncode != 0
    assert message in done.stderr


def test_lists_must_be_named():
    done = make("check-symbols")
    assert done.returncode != 0
    assert "SYMBOLS=" in done.stderr


@pytest.mark.skipif(not GKI_5_10.exists(), reason="no GKI 5.10 symbol list beside the checkout")
def test_module_for_5_10_imports_only_gki_symbols(gki_kernel):
    built = make("module", f"KERNEL={gki_kernel.name}")
    assert built.returncode == 0, built.stderr
    done = make("check-symbols", f"KERNEL={gki_kernel.name}", f"SYMBOLS={GKI_5_10}")
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert str((BUILD / gki_kernel.name / "adreno_tsync.ko").relative_to(ROOT)) in done.stderr
