# SPDX-License-Identifier: GPL-2.0
#
# make install [DESTDIR=] [PREFIX=]            the tool, library, man page and Perfetto configs
# make install-lib [DESTDIR=] [PREFIX=]        the library and the headers alone
# make install-dkms [DESTDIR=]                 the module's source, where DKMS looks for it
# make uninstall [DESTDIR=] [PREFIX=]          undo "make install"
# make check-symbols SYMBOLS=... [MODULE=...]  the module's imports against GKI symbol lists
# make dist [HOSTS="linux windows macos"]      a release, in $(O)/dist

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
INSTALL ?= install
HOSTS = linux windows macos

PERFETTO_FILES = $(wildcard tools/perfetto/*.cfg tools/perfetto/*.sql tools/perfetto/*.json)
PC_FILE = $(DESTDIR)$(LIBDIR)/pkgconfig/adreno-tsync.pc

DKMS_DIR = $(DESTDIR)/usr/src/adreno-tsync-$(VERSION)
DKMS_FILES = Makefile Kbuild \
	$(shell find drivers include -name Kbuild -o -name Makefile -o -name '*.[ch]' ! -name '*.mod.c')

# What "make module KERNEL=..." builds if KERNEL was given, else what "make" builds
MODULE ?= $(if $(filter file,$(origin KERNEL)),,build/$(notdir $(KERNEL:/=))/)adreno_tsync.ko

.PHONY: install install-lib install-dkms uninstall check-symbols dist

# This one keeps to the options that macOS's install has.
install: tools $(if $(LIB_SOURCES),install-lib)
	$(INSTALL) -d "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(MANDIR)/man1" \
		"$(DESTDIR)$(DATADIR)/adreno-tsync/adreno_tsync"
	$(INSTALL) -m 755 $(PROGRAM) "$(DESTDIR)$(BINDIR)"
	$(INSTALL) -m 644 Documentation/adreno-tsync.1 "$(DESTDIR)$(MANDIR)/man1"
	$(INSTALL) -m 644 $(PERFETTO_FILES) "$(DESTDIR)$(DATADIR)/adreno-tsync"
	$(INSTALL) -m 644 tools/perfetto/adreno_tsync/*.sql \
		"$(DESTDIR)$(DATADIR)/adreno-tsync/adreno_tsync"

install-lib: lib
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/linux" include/uapi/linux/adreno_tsync.h
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)" lib/adreno-tsync.h
	$(INSTALL) -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(O)/libadreno-tsync.a
	$(INSTALL) -D -m 644 lib/adreno-tsync.pc.in "$(PC_FILE)"
	sed -i -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
		-e 's|@VERSION@|$(VERSION)|' "$(PC_FILE)"

uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/adreno-tsync" "$(DESTDIR)$(INCLUDEDIR)/linux/adreno_tsync.h" \
		"$(DESTDIR)$(MANDIR)/man1/adreno-tsync.1" "$(DESTDIR)$(INCLUDEDIR)/adreno-tsync.h" \
		"$(DESTDIR)$(LIBDIR)/libadreno-tsync.a" "$(PC_FILE)"
	rm -rf "$(DESTDIR)$(DATADIR)/adreno-tsync"

install-dkms:
	@for file in $(DKMS_FILES); do \
		$(INSTALL) -D -m 644 $$file "$(DKMS_DIR)/$$file" || exit; \
	done
	@sed 's/#MODULE_VERSION#/$(VERSION)/' dkms.conf >"$(DKMS_DIR)/dkms.conf"
	@echo "Installed the source in $(DKMS_DIR). Next: dkms install adreno-tsync/$(VERSION)"

dist: cross-packages
	@$(MAKE) --no-print-directory tools-arm64 $(HOSTS:%=tools-%)
	@PYTHONPATH=tests:tools $(PYTHON) -B tools/packaging/dist.py "$(O)" $(VERSION) $(HOSTS)

check-symbols:
	@test -n "$(strip $(SYMBOLS))" || { echo "Name the kernel's symbol lists with SYMBOLS=, as in" \
		"SYMBOLS='common/android/abi_gki_aarch64_*'" >&2; exit 2; }
	@tools/packaging/check-symbols "$(MODULE)" $(SYMBOLS)
