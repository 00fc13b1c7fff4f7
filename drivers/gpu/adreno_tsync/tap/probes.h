/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: Registering the typed probes
 *
 * This puts the probes of typed.c on KGSL's tracepoints, and takes them off. Before
 * that it checks what it can without running them: that the running KGSL has the same
 * events and fields as KGSL_SRC, and under kCFI the same prototypes. audit.h checks the
 * rest.
 */
#ifndef TSYNC_PROBES_H
#define TSYNC_PROBES_H

#include "tap/binding.h"

/* The caller serialises these three. This chooses the route for @kgsl, which it keeps. */
void tsync_probes_attach(const struct tsync_kgsl *kgsl);

/* Register or remove the probes. Until they have passed the audit, they need a consumer. */
void tsync_probes_update(bool consumer);

/* Remove the probes. One may still be running, and the caller must wait for that. */
void tsync_probes_detach(void);

/* How many of KGSL's events they deliver */
unsigned int tsync_probes_delivering(void);

#endif /* TSYNC_PROBES_H */
