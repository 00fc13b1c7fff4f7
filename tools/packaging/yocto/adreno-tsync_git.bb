# SPDX-License-Identifier: GPL-2.0
SUMMARY = "Tool that puts Adreno GPU command batches on the CPU's timeline"

require adreno-tsync.inc

# nanopb-runtime and uthash are in meta-oe.
DEPENDS = "nanopb-runtime uthash zlib zstd"
RRECOMMENDS:${PN} = "kernel-module-adreno-tsync"

EXTRA_OEMAKE = "TRACECMD=0 WERROR=0"

do_compile() {
	oe_runmake tools
}

do_install() {
	oe_runmake install DESTDIR="${D}" BINDIR="${bindir}" INCLUDEDIR="${includedir}" \
		DATADIR="${datadir}" MANDIR="${mandir}" LIBDIR="${libdir}"
}
