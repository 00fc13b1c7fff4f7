// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>

#include "out/consumer.h"
#include "worker.h"
#include "tap/attach.h"
#include "tap/tap.h"

/* Guards the two below. Nests inside event_mutex, and outside the tap's and the worker's locks. */
static DEFINE_MUTEX(consumer_lock);
static unsigned int consumers;
static bool serving;

static void start(void)
{
	tsync_tap_enable(true);
	tsync_attach_request_update();
	tsync_worker_request_snapshot();
}

static void stop(void)
{
	tsync_tap_enable(false);
	tsync_attach_request_update();
	tsync_worker_flush();
}

int tsync_consumer_get(void)
{
	mutex_lock(&consumer_lock);
	WRITE_ONCE(consumers, consumers + 1);
	if (serving && consumers == 1)
		start();
	else if (serving)
		tsync_worker_request_snapshot();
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
