// SPDX-License-Identifier: GPL-2.0
/*
 * Plays a trace to the flight recorder's window and watch, as if it were happening.
 * Usage: watch_trace TRACE OUTPUT LAST_SECONDS EVENT...
 */
#include "device/watch.h"

struct player {
	struct watch watch;
	struct window *window;
	bool threads;
};

/* A recorder learns names from /proc. They are untimed here, as a redacted capture's are. */
static void take_life(void *data, s32 id, const struct life *life)
{
	struct player *player = data;
	struct item item = { .type = ITEM_NAME, .cpu = -1 };

	item.name.pid = player->threads ? life->pid : id;
	item.name.tid = player->threads ? id : 0;
	snprintf(item.name.name, sizeof(item.name.name), "%s", life->name);
	window_add(player->window, &item);
}

static void take(void *data, const struct item *item)
{
	struct player *player = data;
	struct watch *watch = &player->watch;

	if (item->type >= ITEM_TYPES)
		return;
	if (item->ns >= watch_due_ns(watch)) {
		watch_review(watch, player->window, item->ns - 1, false);
		window_advance(player->window, watch_keep_ns(watch, item->ns));
	}
	window_add(player->window, item);
}

int main(int argc, char **argv)
{
	struct input *input = input_open(argv[1], &(struct input_options){ .sched = true });
	struct watch_request request = { .last_ns = atof(argv[3]) * NSEC_PER_SEC };
	const struct input_info *info = input_info(input);
	struct player player = {
		.watch = { &request, info->recorded.from,
			   .clips = { argv[2], .max_files = 1000, .max_bytes = U32_MAX } },
		.window = window_create(info->trace_clock),
	};

	messages_keep_to_errors();
	for (int i = 4; i < argc; i++)
		die_on(rule_parse(&request.rules[request.rule_count++], argv[i]));
	input_lives(input, false, take_life, &player);
	player.threads = true;
	input_lives(input, true, take_life, &player);
	input_items(input, take, &player);
	watch_review(&player.watch, player.window, info->recorded.to, true);
	return !!watch_sum_up(&player.watch);
}
