# SPDX-License-Identifier: GPL-2.0
#
# make [KDIR=...]        the module, for that kernel
# make tools             build/adreno-tsync
# make demo [TRACE=...]  the main job, in QEMU
# make test | bench | soak
# make module KERNEL=... the module, for one of the rig's kernels

KDIR ?= $(or $(KERNEL_SRC),/lib/modules/$(shell uname -r)/build)
KERNEL ?= 6.1
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
RIG = PYTHONPATH=tests $(PYTHON) -B -m rig

.PHONY: modules modules_install clean demo test bench soak module

modules modules_install:
	@test -f "$(KDIR)/Makefile" || { echo "No kernel build tree at $(KDIR): name one with" \
		"KDIR=, or try 'make demo', which needs none" >&2; exit 1; }
	$(MAKE) -C "$(KDIR)" M="$(CURDIR)" $@

clean:
	if test -f "$(KDIR)/Makefile"; then $(MAKE) -C "$(KDIR)" M="$(CURDIR)" clean; fi
	rm -rf build

demo test bench soak module:
	@$(RIG) $@ --kernel "$(KERNEL)" $(if $(TRACE),--trace "$(TRACE)") $(if $(ONLY),--only "$(ONLY)")

-include tools/tools.mk
-include tools/packaging/packaging.mk
