// SPDX-License-Identifier: GPL-2.0
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "tap/attach.h"
#include "tap/catalog.h"
#include "tap/route.h"
#include "tap/tap.h"

/**
 * struct attach - the link to KGSL
 * @lock: guards the rest, and serialises the catalog and the tap's slow calls. It
 *	nests outside event_mutex. It also keeps KGSL's events from being freed
 *	between a scan and the hooks that pin them, as our notifier waits for it.
 * @allowed: the user's switch
 * @attached: the tap is on
 * @state: the words for sysfs
 * @route: the route as last logged
 * @found: what the last scan found
 * @lacks: by event type, the needed field that it did not find
 */
static struct attach {
	struct mutex lock;
	bool allowed;
	bool attached;
	char state[80];
	char route[TSYNC_ROUTE_TEXT];
	struct tsync_kgsl found;
	const char *lacks[TSYNC_EVENT_TYPES];
} attach = { .lock = __MUTEX_INITIALIZER(attach.lock) };

static __printf(2, 3) void set_state(const char *advice, const char *format, ...)
{
	char state[sizeof(attach.state)];
	va_list args;

	va_start(args, format);
	vsnprintf(state, sizeof(state), format, args);
	va_end(args);
	if (strcmp(state, attach.state))
		pr_info("%s%s\n", state, advice);
	strscpy(attach.state, state, sizeof(attach.state));
}

static void bind_event(struct trace_event_call *call, void *any_kgsl)
{
	int type;

	*(bool *)any_kgsl = true;
	for_each_event_type(type) {
		if (strcmp(trace_event_name(call), tsync_event_name(type)))
			continue;
		attach.lacks[type] = tsync_binding_init(&attach.found.bindings[type], type, call);
		if (!attach.lacks[type])
			attach.found.calls[type] = call;
	}
}

static int check_required(void)
{
	int type;

	for_each_event_type(type) {
		if (attach.found.calls[type] || !tsync_event_required(type))
			continue;
		set_state("; this KGSL cannot be timed", "incompatible: %s lacks %s",
			  attach.lacks[type] ? tsync_event_name(type) : "kgsl",
			  attach.lacks[type] ?: tsync_event_name(type));
		return -ENODEV;
	}
	return 0;
}

static int fail(const char *doing, int err)
{
	set_state("; write 1 to the attach file to retry", "failed: error %d in %s", err, doing);
	return err;
}

static void set_waiting(void)
{
	set_state(" for KGSL to load", "waiting");
}

static int try_attach(void)
{
	bool any_kgsl = false;
	int err;

	if (attach.attached || !attach.allowed)
		return 0;
	memset(&attach.found, 0, sizeof(attach.found));
	memset(attach.lacks, 0, sizeof(attach.lacks));
	err = tsync_catalog_scan(bind_event, &any_kgsl);
	if (err)
		return fail("finding KGSL's events", err);
	if (!any_kgsl) {
		set_waiting();
		return 0;
	}
	err = check_required();
	if (err)
		return err;
	err = tsync_tap_attach(&attach.found);
	if (err)
		return fail("creating perf counters", err);

	attach.attached = true;
	set_state(" to KGSL", "attached");
	tsync_attach_request_update();
	return 0;
}

static void detach(void)
{
	if (attach.attached)
		tsync_tap_detach();
	attach.attached = false;
}

static void log_route(void)
{
	char route[sizeof(attach.route)];

	tsync_route_describe(route, sizeof(route));
	if (attach.attached && strcmp(route, attach.route))
		pr_info("route: %s\n", route);
	strscpy(attach.route, route, sizeof(attach.route));
}

static void update_tap(struct work_struct *work)
{
	int err;

	mutex_lock(&attach.lock);
	err = attach.attached ? tsync_tap_update() : 0;
	if (err) {
		/* Better to say that we see nothing than to miss one CPU's events unsaid. */
		detach();
		fail("replacing a CPU's perf counters", err);
	}
	log_route();
	mutex_unlock(&attach.lock);
}

static DECLARE_WORK(update_work, update_tap);

void tsync_attach_request_update(void)
{
	/* Not freezable: after a suspend it must run before tasks thaw. */
	queue_work(system_highpri_wq, &update_work);
}

static void on_route_change(struct irq_work *work)
{
	tsync_attach_request_update();
}

static struct irq_work route_work;

void tsync_attach_wait_for_update(void)
{
	flush_work(&update_work);
}

static int on_module(struct notifier_block *notifier, unsigned long change, void *module)
{
	if (change == MODULE_STATE_COMING || !tsync_catalog_is_kgsl(module))
		return NOTIFY_DONE;

	mutex_lock(&attach.lock);
	if (change == MODULE_STATE_LIVE) {
		try_attach();
	} else if (attach.allowed) {
		/* The tap pins KGSL, so it was forced out or its init failed. */
		detach();
		set_waiting();
	}
	mutex_unlock(&attach.lock);
	return NOTIFY_OK;
}

/* Ahead of the tracer's notifiers, which remove a leaving module's events. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = 10 };

int tsync_attach_allow(bool allow)
{
	int err;

	mutex_lock(&attach.lock);
	WRITE_ONCE(attach.allowed, allow);
	err = try_attach();
	if (!allow) {
		detach();
		set_state("", "detached");
	}
	mutex_unlock(&attach.lock);
	return err;
}

bool tsync_attach_allowed(void)
{
	return READ_ONCE(attach.allowed);
}

ssize_t tsync_attach_show(char *page)
{
	ssize_t length;

	mutex_lock(&attach.lock);
	length = sysfs_emit(page, "%s\n", attach.state);
	mutex_unlock(&attach.lock);
	return length;
}

int tsync_attach_init(void)
{
	int err;

	init_irq_work(&route_work, on_route_change);
	tsync_route_init(&route_work);
	err = register_module_notifier(&module_notifier);
	/* If KGSL cannot be tapped, stay loaded: the state says why. */
	if (!err)
		tsync_attach_allow(true);
	return err;
}

void tsync_attach_leave(void)
{
	mutex_lock(&attach.lock);
	if (!attach.attached)
		tsync_tap_report_hole();
	attach.allowed = false;
	detach();
	mutex_unlock(&attach.lock);
}

void tsync_attach_exit(void)
{
	tsync_attach_leave();
	unregister_module_notifier(&module_notifier);
	irq_work_sync(&route_work);
	cancel_work_sync(&update_work);
}
