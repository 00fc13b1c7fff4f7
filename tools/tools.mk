# SPDX-License-Identifier: GPL-2.0
#
# make tools [O=build]        $(O)/adreno-tsync for this machine
# make tools-arm64 [O=build]  $(O)/arm64/adreno-tsync, static, to push to a device
#
# CC, CPPFLAGS, CFLAGS and LDFLAGS are honoured. TRACECMD=0 leaves out trace.dat
# input, as does a missing libtracecmd. WERROR=0 lets warnings pass.

O ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
WERROR ?= 1
ARM64_CC ?= aarch64-linux-gnu-gcc

TOOL_SOURCES := $(sort $(wildcard tools/adreno-tsync/*.c tools/adreno-tsync/*/*.c \
	drivers/gpu/adreno_tsync/core/*.c))
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(O)/tool-objects/%.o)
TOOL_FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Wextra \
	$(if $(filter 1,$(WERROR)),-Werror) \
	-Iinclude -Itools/include -Idrivers/gpu/adreno_tsync -Itools/adreno-tsync
TOOL_LIBS = -lprotobuf-nanopb -lzstd -lz -lm

ifndef TRACECMD
TRACECMD := $(shell $(PKG_CONFIG) --exists libtracecmd libtracefs 2>/dev/null && echo 1)
endif
ifeq ($(TRACECMD),1)
TOOL_FLAGS += -DHAVE_TRACECMD \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libtracecmd libtracefs))
TOOL_LIBS += $(shell $(PKG_CONFIG) --libs libtracecmd libtraceevent)
endif

.PHONY: tools tools-arm64 tool-flags-check

tools: $(O)/adreno-tsync

# ARM64_SYSROOT may name a tree that has the libraries; otherwise Debian's are fetched.
tools-arm64:
	@root="$(ARM64_SYSROOT)"; \
	test -n "$$root" || root=$$(PYTHONPATH=tests $(PYTHON) -B tools/arm64_sysroot.py) && \
	$(MAKE) --no-print-directory tools O="$(O)/arm64" CC="$(ARM64_CC)" TRACECMD=0 \
		CPPFLAGS="-idirafter $$root/usr/include" \
		LDFLAGS="-static -L$$root/usr/lib/aarch64-linux-gnu"

$(O)/adreno-tsync: $(TOOL_OBJECTS)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

# For tests/tool/test_fuzz.py, which supplies clang and its flags
FUZZ_OBJECTS := $(filter $(addprefix $(O)/tool-objects/,drivers/% $(addprefix tools/adreno-tsync/, \
	command.o convert/% input/% trace/% util/%)),$(TOOL_OBJECTS))
$(O)/fuzz: $(FUZZ_OBJECTS) $(O)/tool-objects/tests/tool/fuzz.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(TOOL_LIBS)

# The core is written for the kernel, where signed arithmetic wraps.
$(O)/tool-objects/drivers/%.o: private TOOL_FLAGS += -fwrapv

$(O)/tool-objects/%.o: %.c $(O)/tool-objects/flags
	@echo "  CC      $<"
	@mkdir -p $(@D)
	@$(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The report's page is included by the assembler, which -MMD does not see.
$(O)/tool-objects/tools/adreno-tsync/report/html.o: \
	$(wildcard tools/adreno-tsync/report/page.[cj]s*)

# Rewritten only when the command line changes, which then rebuilds everything. The .d
# files hold only for the spelling of $(O) that they were made with.
$(O)/tool-objects/flags: export TOOL_COMMAND = $(O) $(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) \
	$(LDFLAGS)
$(O)/tool-objects/flags: tool-flags-check
	@mkdir -p $(@D)
	@echo "$$TOOL_COMMAND" | cmp -s - $@ || echo "$$TOOL_COMMAND" >$@

-include $(TOOL_OBJECTS:.o=.d)
