/* SPDX-License-Identifier: GPL-2.0 */
/**
 * DOC: CPU hotplug
 *
 * A CPU's perf hooks die when it goes offline, as all but one do in every deep suspend.
 * This tells the tap of each change, so that it can replace the hooks and report the
 * time for which it was blind. On resume it holds tasks back until the hooks are in
 * place. Typed probes need none of this.
 */
#ifndef TSYNC_HOTPLUG_H
#define TSYNC_HOTPLUG_H

int tsync_hotplug_init(void);
void tsync_hotplug_exit(void);

#endif /* TSYNC_HOTPLUG_H */
