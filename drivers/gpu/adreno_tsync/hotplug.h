/* SPDX-License-Identifier: GPL-2.0 */
/* Tells the tap of CPUs that come and go, as they do in every deep suspend. */
#ifndef TSYNC_HOTPLUG_H
#define TSYNC_HOTPLUG_H

int tsync_hotplug_init(void);
void tsync_hotplug_exit(void);

#endif /* TSYNC_HOTPLUG_H */
