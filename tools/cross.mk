# SPDX-License-Identifier: GPL-2.0
#
# The tool for other machines, built on Debian. Each is one file that needs nothing installed.
#
# make tools-arm64    $(O)/arm64/adreno-tsync, to push to a device
# make tools-linux    $(O)/linux/adreno-tsync, for any Linux on this kind of CPU
# make tools-windows  $(O)/windows/adreno-tsync.exe
# make tools-macos    $(O)/macos-arm64/adreno-tsync and $(O)/macos-x86_64/adreno-tsync

ARM64_CC ?= aarch64-linux-gnu-gcc
ARM64_AR ?= aarch64-linux-gnu-ar
WINDOWS_CC ?= x86_64-w64-mingw32-gcc
WINDRES ?= x86_64-w64-mingw32-windres

FETCH = PYTHONPATH=tests $(PYTHON) -B tools/cross.py
# Debian has no static libtracecmd, and it is for Linux alone.
CROSS_TOOL = --no-print-directory tools TRACECMD=0
WITH_BUNDLE = sources=$$($(FETCH) sources) && headers=$$($(FETCH) arm64)/usr/include
BUNDLED_TOOL = $(CROSS_TOOL) DEVICE=0 BUNDLE="$$sources" CPPFLAGS="-idirafter $$headers"

.PHONY: tools-arm64 tools-linux tools-windows tools-macos cross-packages

cross-packages:
	@tests/rig/need-packages.sh tools/packages.txt tools/packages-cross.txt

# ARM64_SYSROOT may name a tree that has the libraries; otherwise Debian's are fetched.
tools-arm64:
	@root="$(ARM64_SYSROOT)"; test -n "$$root" || root=$$($(FETCH) arm64) && \
	$(MAKE) $(CROSS_TOOL) O="$(O)/arm64" CC="$(ARM64_CC)" AR="$(ARM64_AR)" SYSTEM=Linux \
		DEVICE=1 CPPFLAGS="-idirafter $$root/usr/include" \
		LDFLAGS="-static -L$$root/usr/lib/aarch64-linux-gnu"

tools-linux: cross-packages
	@$(MAKE) $(CROSS_TOOL) O="$(O)/linux" LDFLAGS="-static -s"

# The stack is as large as on Linux.
tools-windows: cross-packages
	@$(WITH_BUNDLE) && $(MAKE) $(BUNDLED_TOOL) O="$(O)/windows" SYSTEM=Windows \
		CC="$(WINDOWS_CC)" CFLAGS=-O2 LDFLAGS="-static -s -Wl,--stack,8388608"

# macOS has its own copy of the compiler's runtime, so nothing of Zig's is linked in.
tools-macos: cross-packages
	@$(WITH_BUNDLE) && zig=$$($(FETCH) zig) && for cpu in arm64 x86_64; do \
		$(MAKE) $(BUNDLED_TOOL) O="$(O)/macos-$$cpu" SYSTEM=Darwin BREW= WERROR=1 \
			CC="$$zig cc -target $$(echo $$cpu | sed s/arm/aarch/)-macos.11.0" \
			CFLAGS="-O2 -g0" LDFLAGS="-rtlib=none" || exit; \
	done

# BUNDLE names the source of the libraries, of which the parts that read are compiled in.
ifdef BUNDLE
BUNDLE_SOURCES := $(wildcard $(BUNDLE)/libzstd/lib/common/*.c $(BUNDLE)/libzstd/lib/decompress/*.c) \
	$(patsubst %,$(BUNDLE)/nanopb/pb_%.c,common decode) \
	$(patsubst %,$(BUNDLE)/zlib/%.c,adler32 crc32 inffast inflate inftrees zutil)
TOOL_FLAGS += $(patsubst %,-isystem $(BUNDLE)/%,libzstd/lib nanopb zlib)

$(PROGRAM): $(BUNDLE_SOURCES:$(BUNDLE)/%.c=$(O)/tool-objects/bundle/%.o)

# zlib 1.2.13 takes today's macOS for the classic one, and would define fdopen away.
$(O)/tool-objects/bundle/%.o: $(BUNDLE)/%.c $(O)/tool-objects/flags
	@echo "  CC      $*.c"
	@mkdir -p $(@D)
	@$(CC) -w -DZSTD_DISABLE_ASM -Dfdopen=fdopen -I$(BUNDLE)/nanopb $(CFLAGS) -c -o $@ $<
endif

# 24 is the type of resource that a manifest is, and 1 makes it the program's own.
ifeq ($(SYSTEM),Windows)
$(PROGRAM): $(O)/tool-objects/manifest.o

$(O)/tool-objects/manifest.o: tools/adreno-tsync/util/windows.manifest $(O)/tool-objects/flags
	@echo '1 24 "$<"' | $(WINDRES) -o $@
endif
