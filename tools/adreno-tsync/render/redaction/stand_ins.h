/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who takes the place of each thread that is hidden. Most merge into one thread for each CPU.
 * A few get one of their own, with no name, as a kept app's frames and their causes are found
 * by following them: those that wake it, those that present frames, and KGSL's. If a kept
 * context names no thread, any may be its own, so all do.
 *
 * Those are called "kgsl", "EventThread" if they send vsync, or else "hidden". For the ids, see
 * REDACTED_PID.
 */
#ifndef RENDER_REDACTION_STAND_INS_H
#define RENDER_REDACTION_STAND_INS_H

#include "formats/known_markers.h"
#include "render/redaction/kept.h"
#include "sources/limits.h"

/* A hidden thread's markers with these roles stay, under their fixed names. */
#define ROLES_OF_A_CALL (ROLE_PRESENTS | ROLE_AWAITS_DISPLAY)

/**
 * struct stand_ins - the threads of one redaction
 * @kept: whom the user asked for
 * @file: where names are written, each before its first use
 * @threads: those that are kept or have a stand-in of their own
 * @own_count: how many of the latter have been given an id
 * @named: the CPUs whose thread has been written
 */
struct stand_ins {
	const struct kept *kept;
	FILE *file;
	struct shown_thread *threads;
	s32 own_count;
	bool named[MAX_CPUS];
};

/* Reads all of the input. */
void stand_ins_init(struct stand_ins *stand_ins, const struct kept *kept, FILE *file);
void stand_ins_free(struct stand_ins *stand_ins);

/* What may be shown of the thread that had @tid at @ns, on @cpu or -1. @pid may be 0. */
struct item_task stand_in_for(struct stand_ins *stand_ins, u64 ns, s32 cpu, s32 pid, s32 tid);

#endif /* RENDER_REDACTION_STAND_INS_H */
