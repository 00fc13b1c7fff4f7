# SPDX-License-Identifier: GPL-2.0
#
# make tools [O=build]        $(O)/adreno-tsync for this machine, and the library
# make lib [O=build]          $(O)/libadreno-tsync.a alone, which needs only libc
# make configs                rewrite tools/perfetto/*.cfg, after a change to the events or series
#
# CC, AR, CPPFLAGS, CFLAGS and LDFLAGS are honoured. TRACECMD=0 leaves out trace.dat
# input, as does a missing libtracecmd. WERROR=0 lets warnings pass, and is the default on
# a Mac, whose own compiler we have never seen.
#
# DEVICE=0 leaves out the library and the commands that run on the device, which need Linux.
# It is the default on other systems.
#
# This file and those that it is used with keep to GNU make 3.81, which macOS has.

O ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
SYSTEM := $(shell uname -s)
WERROR ?= $(if $(filter Darwin,$(SYSTEM)),0,1)
DEVICE ?= $(if $(filter Linux,$(SYSTEM)),1,0)
# The one place that has the version
VERSION := $(shell sed -n '1s/.*(\(.*\)).*/\1/p' debian/changelog)

TOOL_SOURCES := $(sort $(wildcard tools/adreno-tsync/*/*.c tools/adreno-tsync/*/*/*.c \
	drivers/gpu/adreno_tsync/core/*.c))
LIB_SOURCES := $(sort $(wildcard lib/*.c))
ifeq ($(SYSTEM),Windows)
TOOL_SOURCES := $(filter-out %/os_posix.c,$(TOOL_SOURCES))
else
TOOL_SOURCES := $(filter-out %/os_windows.c %/windows_libc.c,$(TOOL_SOURCES))
endif
ifneq ($(DEVICE),1)
TOOL_SOURCES := $(filter-out tools/adreno-tsync/device/%,$(TOOL_SOURCES))
LIB_SOURCES :=
endif
TOOL_OBJECTS := $(TOOL_SOURCES:%.c=$(O)/tool-objects/%.o)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(O)/tool-objects/%.o)

# Fused multiplication rounds differently, and arm64 would use it where x86-64 does not.
TOOL_FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTOOL_VERSION=$(VERSION) \
	-ffp-contract=off -Wall -Wextra $(if $(filter 1,$(WERROR)),-Werror) \
	-Iinclude -Itools/include -Idrivers/gpu/adreno_tsync -Itools/adreno-tsync
TOOL_LIBS = $(if $(BUNDLE),,-lprotobuf-nanopb -lzstd -lz) -lm
PROGRAM := $(O)/adreno-tsync

ifeq ($(SYSTEM),Windows)
PROGRAM := $(PROGRAM).exe
TOOL_FLAGS += -include util/windows_libc.h -D_WIN32_WINNT=0x0a00
# MinGW keeps clock_gettime() in its library of threads.
TOOL_LIBS += -lws2_32 -lwinpthread
endif

# A Mac builds no module, and its compiler does not look where Homebrew installs.
ifeq ($(SYSTEM),Darwin)
.DEFAULT_GOAL := tools
BREW := $(shell brew --prefix 2>/dev/null)
TOOL_FLAGS += $(if $(BREW),-isystem $(BREW)/include -isystem $(BREW)/include/nanopb)
TOOL_LIBS += $(if $(BREW),-L$(BREW)/lib)
endif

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

# Zig leaves an empty object after an error.
.DELETE_ON_ERROR:
.PHONY: configs tools lib tool-flags-check

tools: $(PROGRAM) $(if $(LIB_SOURCES),lib)
lib: $(O)/libadreno-tsync.a

$(PROGRAM): $(TOOL_OBJECTS) $(LIB_OBJECTS)
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(O)/libadreno-tsync.a: $(LIB_OBJECTS)
	@echo "  AR      $@"
	@rm -f $@
	@$(AR) rcs $@ $^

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
FLAGS_FOR_drivers = -fwrapv -fno-tree-slp-vectorize
# An engine is usually a shared object. A torn read of the module's page may overflow.
FLAGS_FOR_lib = -fPIC -fwrapv

$(O)/tool-objects/%.o: %.c $(O)/tool-objects/flags
	@echo "  CC      $<"
	@mkdir -p $(@D)
	@$(CC) $(TOOL_FLAGS) $(FLAGS_FOR_$(firstword $(subst /, ,$<))) $(CPPFLAGS) $(CFLAGS) \
		-MMD -MP -c -o $@ $<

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
