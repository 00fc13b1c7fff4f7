# SPDX-License-Identifier: GPL-2.0
#
# make tools [O=build]        $(O)/adreno-tsync for this machine, and the library
# make lib [O=build]          $(O)/libadreno-tsync.a alone, which needs only libc
# make tools-arm64 [O=build]  $(O)/arm64/adreno-tsync, static, to push to a device
# make configs                rewrite tools/perfetto/*.cfg, after a change to the events or series
#
# CC, AR, CPPFLAGS, CFLAGS and LDFLAGS are honoured. TRACECMD=0 leaves out trace.dat
# input, as does a missing libtracecmd. WERROR=0 lets warnings pass.
#
# DEVICE=0 leaves out the library and the commands that run on the device, which need Linux.
# It is the default on other systems.

O ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
WERROR ?= 1
DEVICE ?= $(if $(filter Linux,$(shell uname -s)),1,0)
ARM64_CC ?= aarch64-linux-gnu-gcc
ARM64_AR ?= aarch64-linux-gnu-ar

TOOL_SOURCES := $(sort $(wildcard tools/adreno-tsync/*/*.c tools/adreno-tsync/*/*/*.c \
	drivers/gpu/adreno_tsync/core/*.c))
LIB_SOURCES := $(sort $(wildcard lib/*.c))
ifneq ($(DEVICE),1)
TOOL_SOURCES := $(filter-out tools/adreno-tsync/device/%,$(TOOL_SOURCES))
LIB_SOURCES :=
endif
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(O)/tool-objects/%.o)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(O)/tool-objects/%.o)

TOOL_FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Wall -Wextra \
	$(if $(filter 1,$(WERROR)),-Werror) \
	-Iinclude -Itools/include -Idrivers/gpu/adreno_tsync -Itools/adreno-tsync
TOOL_LIBS = -lprotobuf-nanopb -lzstd -lz -lm

# Stands in for the one header of Linux's that the module's records are declared with.
ifneq ($(DEVICE),1)
TOOL_FLAGS += -Itools/include/posix
else
TOOL_FLAGS += -Ilib -Iinclude/uapi
endif

ifndef TRACECMD
TRACECMD := $(shell $(PKG_CONFIG) --exists libtracecmd libtracefs 2>/dev/null && echo 1)
endif
ifeq ($(TRACECMD),1)
TOOL_FLAGS += -DHAVE_TRACECMD \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags libtracecmd libtracefs))
TOOL_LIBS += $(shell $(PKG_CONFIG) --libs libtracecmd libtraceevent)
endif

.PHONY: configs tools lib tools-arm64 tool-flags-check

tools: $(O)/adreno-tsync $(if $(LIB_SOURCES),lib)
lib: $(O)/libadreno-tsync.a

# ARM64_SYSROOT may name a tree that has the libraries; otherwise Debian's are fetched.
tools-arm64:
	@root="$(ARM64_SYSROOT)"; \
	test -n "$$root" || root=$$(PYTHONPATH=tests $(PYTHON) -B tools/arm64_sysroot.py) && \
	$(MAKE) --no-print-directory tools O="$(O)/arm64" CC="$(ARM64_CC)" AR="$(ARM64_AR)" \
		DEVICE=1 TRACECMD=0 CPPFLAGS="-idirafter $$root/usr/include" \
		LDFLAGS="-static -L$$root/usr/lib/aarch64-linux-gnu"

$(O)/adreno-tsync: $(TOOL_OBJECTS) $(LIB_OBJECTS)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(O)/libadreno-tsync.a: $(LIB_OBJECTS)
	@echo "  AR      $@"
	@rm -f $@
	@$(AR) rcs $@ $^

# An engine is usually a shared object. A torn read of the module's page may overflow.
$(LIB_OBJECTS): private TOOL_FLAGS += -fPIC -fwrapv

$(O)/write-config: $(O)/tool-objects/tools/perfetto/write-config.o \
		$(filter $(addprefix $(O)/tool-objects/tools/adreno-tsync/,formats/% util/%),$(TOOL_OBJECTS))
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

configs: $(O)/write-config
	@for name in adreno_tsync.cfg kgsl.cfg; do $< $$name >tools/perfetto/$$name || exit; done

# For tests/tool/test_fuzz.py, which supplies clang and its flags
FUZZ_OBJECTS := $(filter-out $(addprefix $(O)/tool-objects/tools/adreno-tsync/, \
	device/% commands/main.o),$(TOOL_OBJECTS))
$(O)/fuzz: $(FUZZ_OBJECTS) $(O)/tool-objects/tests/tool/fuzz.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer -o $@ $^ $(TOOL_LIBS)

# For tests/tool/test_series.py
$(O)/print_points: $(FUZZ_OBJECTS) $(O)/tool-objects/tests/tool/print_points.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

# For tests/tool/test_watch.py
$(O)/watch_trace: $(filter-out %/commands/main.o,$(TOOL_OBJECTS)) $(LIB_OBJECTS) \
		$(O)/tool-objects/tests/tool/watch_trace.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

# For tests/tool/test_fast_paths.py
$(O)/fast_paths: $(FUZZ_OBJECTS) $(O)/tool-objects/tests/tool/fast_paths.o
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--wrap=input_replay -o $@ $^ $(TOOL_LIBS)

# The core is written for the kernel, where signed arithmetic wraps and nothing is vectorised.
# gcc's vectors would stall the bound, by loading at once what it has just stored in halves.
$(O)/tool-objects/drivers/%.o: private TOOL_FLAGS += -fwrapv -fno-tree-slp-vectorize

$(O)/tool-objects/%.o: %.c $(O)/tool-objects/flags
	@echo "  CC      $<"
	@mkdir -p $(@D)
	@$(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# The report's page is included by the assembler, which -MMD does not see.
$(O)/tool-objects/tools/adreno-tsync/render/report/html.o: \
	$(wildcard $(addprefix tools/adreno-tsync/render/report/,*.css *.html *.js))

# Rewritten only when the command line changes, which then rebuilds everything. The .d
# files hold only for the spelling of $(O) that they were made with.
$(O)/tool-objects/flags: export TOOL_COMMAND = $(O) $(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) \
	$(LDFLAGS)
$(O)/tool-objects/flags: tool-flags-check
	@mkdir -p $(@D)
	@echo "$$TOOL_COMMAND" | cmp -s - $@ || echo "$$TOOL_COMMAND" >$@

-include $(TOOL_OBJECTS:.o=.d) $(LIB_OBJECTS:.o=.d) \
	$(wildcard $(O)/tool-objects/tools/perfetto/*.d $(O)/tool-objects/tests/tool/*.d)
