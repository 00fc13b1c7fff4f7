// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "attach.h"
#include "consumer.h"
#include "pump.h"
#include "tap.h"

/* Guards the two below. Nests inside event_mutex, and outside the tap's and the pump's locks. */
static DEFINE_MUTEX(consumer_lock);
static unsigned int consumers;
static bool serving;

static void start(void)
{
	tsync_tap_enable(true);
	tsync_attach_tend();
	tsync_pump_greet();
}

static void stop(void)
{
	tsync_tap_enable(false);
	tsync_attach_tend();
	tsync_pump_flush();
}

int tsync_consumer_get(void)
{
	mutex_lock(&consumer_lock);
	WRITE_ONCE(consumers, consumers + 1);
	if (serving && consumers == 1)
		start();
	else if (serving)
		tsync_pump_greet();
	mutex_unlock(&consumer_lock);
	return 0;
}

void tsync_consumer_put(void)
{
	mutex_lock(&consumer_lock);
	WRITE_ONCE(consumers, consumers - 1);
	if (serving && !consumers)
		stop();
	mutex_unlock(&consumer_lock);
}

void tsync_consumer_serve(bool serve)
{
	mutex_lock(&consumer_lock);
	serving = serve;
	if (consumers && serve)
		start();
	else if (consumers)
		stop();
	mutex_unlock(&consumer_lock);
}

unsigned int tsync_consumer_count(void)
{
	return READ_ONCE(consumers);
}
