# SPDX-License-Identifier: GPL-2.0
#
# make [KDIR=...]        the module, for that kernel
# make KGSL_SRC=...      the same with the typed route, for the KGSL of that source
# make tools             build/adreno-tsync
# make demo [TRACE=...]  the main job, in QEMU
# make check [ONLY=...]  the tests that need no kernel
# make test | bench | soak
# make module KERNEL=... the module, for one of the rig's kernels
# make model KERNEL=...  the hardware model, for a real KGSL to be built against
#
# tools/tools.mk, tools/cross.mk and tools/packaging/packaging.mk list the rest.

KDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)
# Debian's own Python is the one that sees Debian's packages.
PYTHON ?= PATH="/usr/bin:$$PATH" python3
RIG = PYTHONPATH=tests $(PYTHON) -B -m rig

.PHONY: modules modules_install clean demo check test bench soak module model

modules modules_install:
	@test -f "$(KDIR)/Makefile" || { echo "No kernel build tree at $(KDIR): name one with" \
		"KDIR=, or try 'make demo', which needs none" >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" KGSL_SRC="$(abspath $(KGSL_SRC))" $@

clean:
	if test -f "$(KDIR)/Makefile"; then $(MAKE) -C "$(KDIR)" M="$(CURDIR)" clean; fi
	rm -rf build

# Installing is the first step, so that a fresh machine needs nothing but make.
demo module model: PACKAGES = tests/rig/packages.txt tools/packages.txt
check test bench soak: PACKAGES = \
	$(wildcard tools/packages*.txt tests/packages*.txt tests/*/packages*.txt)

demo check test bench soak module model:
	@tests/rig/need-packages.sh $(PACKAGES)
	@$(RIG) $@ --kernel "$(KERNEL)" --trace "$(TRACE)" --only "$(ONLY)"

-include tools/tools.mk tools/cross.mk
-include tools/packaging/packaging.mk
