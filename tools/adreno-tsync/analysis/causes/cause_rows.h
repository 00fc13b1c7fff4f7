/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every cause of a hitch is one row here: CAUSE(ID, name, sentence, advice). Text, JSON, tables
 * and tracks follow from it. The sentence is a format that takes the subject, such as a thread,
 * and then the particulars. The advice is one line on what to do.
 */
CAUSE(GPU_FAULT, "gpu_fault", "%s was reset%s",
	"Find what the guilty batch drew; KGSL's snapshot has its commands.")
CAUSE(GPU_LOAD, "gpu_load", "%s had more GPU work: %s",
	"Draw less in such frames, or spread the work; hardware counters say what kind it is.")
CAUSE(LOW_CLOCK, "low_clock", "%s ran at %s",
	"Ask for a higher GPU level before the heavy part.")
CAUSE(THERMAL, "thermal", "%s was capped at %s",
	"Lower the steady load, so that the device stays cool or the frame fits the cap.")
CAUSE(PREEMPTED, "preempted", "%s held the GPU for %s",
	"Split that context's work into shorter batches, or move it.")
CAUSE(GPU_WAKE, "gpu_wake", "%s took %s to wake",
	"Keep some GPU work going through the pause.")
CAUSE(FENCE, "fence", "%s waited %s",
	"Look at whoever signals that fence, or stop the frame depending on it.")
CAUSE(CPU_BUSY, "cpu_busy", "%s ran for %s",
	"Profile that code, and spread it over frames or move it off the thread.")
CAUSE(CPU_SLOW, "cpu_slow", "%s ran %s",
	"The code is not at fault: give the thread a performance hint or a big core, and check for heat.")
CAUSE(CPU_STARVED, "cpu_starved", "%s waited for a CPU for %s",
	"Check that thread's priority and affinity, and what else was running.")
CAUSE(CPU_BLOCKED, "cpu_blocked", "%s slept for %s",
	"Take that lock, call or I/O off the frame's threads.")
CAUSE(COMPOSITOR, "compositor", "the frame was ready, but %s was late%s",
	"The app cannot mend this: look at SurfaceFlinger, the composer and the system's load.")
CAUSE(NO_WORK, "no_work", "%s queued nothing for %s",
	"Look at any marker that it names; scheduling events tell work from waiting.")
CAUSE(UNKNOWN, "unknown", "%s%s",
	"Record what the report suggests, and open the frame in Perfetto.")
