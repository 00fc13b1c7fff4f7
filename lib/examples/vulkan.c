// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * When a frame's GPU work ended, on CLOCK_MONOTONIC, from a Vulkan timestamp query.
 * Give each frame in flight a struct gpu_timer, with a query of its own in the pool.
 *
 *	cc -c vulkan.c $(pkg-config --cflags adreno-tsync vulkan)
 */
#include <adreno-tsync.h>
#include <stdbool.h>
#include <time.h>
#include <vulkan/vulkan.h>

struct gpu_timer {
	VkQueryPool pool;	/* of VK_QUERY_TYPE_TIMESTAMP */
	uint32_t index;
	VkFence fence;		/* unsignalled, until the frame's work is done */
	bool seen;
	struct adreno_tsync_query query;
};

/* At the end of the frame's command buffer, outside any render pass */
void gpu_timer_record(struct gpu_timer *timer, VkCommandBuffer commands)
{
	vkCmdResetQueryPool(commands, timer->pool, timer->index, 1);
	vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timer->pool,
			    timer->index);
}

VkResult gpu_timer_submit(struct gpu_timer *timer, VkQueue queue, const VkSubmitInfo *work)
{
	timer->seen = false;
	timer->query.submitted = adreno_tsync_now();
	return vkQueueSubmit(queue, 1, work, timer->fence);
}

/* Once a frame, for as long as it returns ADRENO_TSYNC_PENDING */
enum adreno_tsync_answer gpu_timer_poll(struct gpu_timer *timer, VkDevice device,
					const struct adreno_tsync_timetable *timetable,
					struct adreno_tsync_time *end)
{
	if (!timer->seen) {
		/* Before the fence, the query may still hold an earlier frame's value. */
		VkResult result = vkGetFenceStatus(device, timer->fence);

		if (result == VK_SUCCESS)
			result = vkGetQueryPoolResults(device, timer->pool, timer->index, 1,
						       sizeof(uint64_t), &timer->query.ticks,
						       sizeof(uint64_t), VK_QUERY_RESULT_64_BIT);
		if (result != VK_SUCCESS)
			return result == VK_NOT_READY ? ADRENO_TSYNC_PENDING : ADRENO_TSYNC_INVALID;
		/* Only once: an answer comes when the module has caught up with this moment. */
		timer->query.seen = adreno_tsync_now();
		timer->seen = true;
	}
	return adreno_tsync_convert(timetable, &timer->query, CLOCK_MONOTONIC, end);
}
