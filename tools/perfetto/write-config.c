// SPDX-License-Identifier: GPL-2.0
/* Prints adreno_tsync.cfg or kgsl.cfg, by the name given. "make configs" runs it. */
#include "formats/event_lists.h"
#include "formats/perfetto_config.h"

int main(int argc, char **argv)
{
	bool module = argc > 1 && !strcmp(argv[1], "adreno_tsync.cfg");
	const struct perfetto_request request = {
		.duration_ms = 10000,
		.events = (module ? EVENTS_MODULE : EVENTS_BATCHES) | EVENTS_GPU_SIDE |
			  EVENTS_CPU_SIDE,
		.has_waking = true,
	};

	printf("# %s: GPL-2.0\n"
	       "#\n"
	       "# %s\n"
	       "#\n"
	       "#   adb shell perfetto --txt -c - -o /data/misc/perfetto-traces/gpu.pftrace < %s\n"
	       "#\n"
	       "# Perfetto passes over events and data sources that the device lacks.\n"
	       "# 'make configs' writes this file from the tool's tables.\n\n",
	       "SPDX-License-Identifier",
	       module ? "Records the events of the adreno_tsync module. Load the module first." :
	       "Records KGSL's own events, on a device without the module. The tool times them.",
	       module ? "adreno_tsync.cfg" : "kgsl.cfg");
	config_write(stdout, &request);
	return fflush(stdout) || ferror(stdout);
}
