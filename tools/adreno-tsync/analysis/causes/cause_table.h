/* SPDX-License-Identifier: GPL-2.0 */
/* Every cause of a hitch is one row of this table. Text, JSON, tables and tracks follow from it. */
#ifndef ANALYSIS_CAUSES_CAUSE_TABLE_H
#define ANALYSIS_CAUSES_CAUSE_TABLE_H

/*
 * ROW(ID, name, sentence, advice). The sentence is a format that takes the subject, such as a
 * thread, and then the particulars. The advice is one line on what to do.
 */
#define CAUSE_TABLE(ROW)									\
	ROW(GPU_FAULT, "gpu_fault", "%s was reset%s",						\
	    "Find what the guilty batch drew; KGSL's snapshot has its commands.")		\
	ROW(GPU_LOAD, "gpu_load", "%s had more GPU work: %s",					\
	    "Draw less in such frames, or spread the work; hardware counters say what kind it is.") \
	ROW(LOW_CLOCK, "low_clock", "%s ran at %s",						\
	    "Ask for a higher GPU level before the heavy part.")				\
	ROW(THERMAL, "thermal", "%s was capped at %s",						\
	    "Lower the steady load, so that the device stays cool or the frame fits the cap.")	\
	ROW(PREEMPTED, "preempted", "%s held the GPU for %s",					\
	    "Split that context's work into shorter batches, or move it.")			\
	ROW(GPU_WAKE, "gpu_wake", "%s took %s to wake",						\
	    "Keep some GPU work going through the pause.")					\
	ROW(FENCE, "fence", "%s waited %s",							\
	    "Look at whoever signals that fence, or stop the frame depending on it.")		\
	ROW(CPU_BUSY, "cpu_busy", "%s ran for %s",						\
	    "Profile that code, and spread it over frames or move it off the thread.")		\
	ROW(CPU_SLOW, "cpu_slow", "%s ran %s",							\
	    "The code is not at fault: give the thread a performance hint or a big core, and check for heat.") \
	ROW(CPU_STARVED, "cpu_starved", "%s waited for a CPU for %s",				\
	    "Check that thread's priority and affinity, and what else was running.")		\
	ROW(CPU_BLOCKED, "cpu_blocked", "%s slept for %s",					\
	    "Take that lock, call or I/O off the frame's threads.")				\
	ROW(COMPOSITOR, "compositor", "the frame was ready, but %s was late%s",			\
	    "The app cannot mend this: look at SurfaceFlinger, the composer and the system's load.") \
	ROW(NO_WORK, "no_work", "%s queued nothing for %s",					\
	    "Look at any marker that it names; scheduling events tell work from waiting.")	\
	ROW(UNKNOWN, "unknown", "%s%s",								\
	    "Record what the report suggests, and open the frame in Perfetto.")

#define CAUSE_ID(id, ...) CAUSE_##id,
enum cause { CAUSE_TABLE(CAUSE_ID) CAUSES };

struct cause_row {
	const char *name;
	const char *sentence;
	const char *advice;
};

extern const struct cause_row cause_table[CAUSES];

#endif /* ANALYSIS_CAUSES_CAUSE_TABLE_H */
