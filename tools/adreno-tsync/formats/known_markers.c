// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "formats/item.h"
#include "formats/known_markers.h"
#include "util/text.h"

#define WHOLE(name, roles)	{ name, roles, false }
#define PREFIX(name, roles)	{ name, roles, true }

/* A layer's id is an int. */
#define LAYER_ID_DIGITS		10

/* A call that presents can block until the display has taken an earlier frame. */
#define PRESENT_CALL		(ROLE_PRESENTS | ROLE_AWAITS_DISPLAY)

static const struct known_marker table[] = {
	PREFIX("xrEndFrame", PRESENT_CALL),
	PREFIX("vrapi_SubmitFrame", PRESENT_CALL),
	PREFIX("eglSwapBuffers", PRESENT_CALL),
	PREFIX("vkQueuePresent", PRESENT_CALL),
	PREFIX("QueuePresent", PRESENT_CALL),
	PREFIX("queueBuffer", PRESENT_CALL | ROLE_QUEUES),
	PREFIX("dequeueBuffer", ROLE_AWAITS_DISPLAY | ROLE_DEQUEUES),
	PREFIX("waitForBufferRelease", ROLE_AWAITS_DISPLAY),
	PREFIX("xrWait", ROLE_AWAITS_DISPLAY | ROLE_POLLS),
	PREFIX("vrapi_WaitFrame", ROLE_AWAITS_DISPLAY | ROLE_POLLS),
	PREFIX("vkAcquireNextImage", ROLE_AWAITS_DISPLAY),
	PREFIX("AcquireNextImage", ROLE_AWAITS_DISPLAY),

	/* Android's own toolkits */
	PREFIX("Choreographer#scheduleVsyncLocked", ROLE_ASKS_FOR_VSYNC),
	PREFIX("Choreographer#doFrame - resynced", ROLE_STAGE | ROLE_BEGINS_LATE),
	PREFIX("Choreographer#doFrame", ROLE_ANSWERS_VSYNC),
	PREFIX("android.view.Choreographer$FrameHandler", ROLE_STAGE),
	WHOLE("input", ROLE_STAGE),
	WHOLE("animation", ROLE_STAGE),
	WHOLE("traversal", ROLE_STAGE),
	WHOLE("performTraversals", ROLE_STAGE),
	WHOLE("draw", ROLE_STAGE),
	PREFIX("draw-VRI", ROLE_STAGE),
	PREFIX("DrawFrame", ROLE_DRAWS_ON_DEMAND),
	WHOLE("prepareAndDraw", ROLE_DRAWS_ON_DEMAND),
	PREFIX("Drawing ", ROLE_STAGE),
	PREFIX("waiting for GPU completion", ROLE_AWAITS_GPU),
	PREFIX("GPU completion fence", ROLE_GPU_DONE),

	/* Unity's and Unreal's */
	WHOLE("PlayerLoop", ROLE_LOOPS),
	WHOLE("FEngineLoop::Tick", ROLE_LOOPS),

	/* OpenCL's, and waits for the GPU in any interface */
	PREFIX("clEnqueue", ROLE_COMPUTES),
	PREFIX("clFinish", ROLE_COMPUTES | ROLE_POLLS),
	PREFIX("clWaitForEvents", ROLE_COMPUTES | ROLE_POLLS),
	PREFIX("glFinish", ROLE_POLLS),
	PREFIX("vkWaitForFences", ROLE_POLLS),
	PREFIX("vkQueueWaitIdle", ROLE_POLLS),

	/* Qualcomm's display drivers, and the composer */
	WHOLE("encoder_vblank_callback", ROLE_PANEL),
	WHOLE("vblank_irq", ROLE_PANEL),
	WHOLE("rd_ptr_irq", ROLE_PANEL),
	PREFIX("HW_VSYNC_ON", ROLE_NO_LAYER),
	PREFIX("HW_VSYNC_", ROLE_PANEL),

	/* SurfaceFlinger. Before Android 12, a layer's counter has only the layer's name. */
	PREFIX("onMessageReceived", ROLE_COMPOSES),
	PREFIX("onMessageInvalidate", ROLE_COMPOSES),
	PREFIX("onMessageRefresh", ROLE_COMPOSES),
	PREFIX("handleMessageRefresh", ROLE_COMPOSES),
	PREFIX("commit ", ROLE_COMPOSES),
	PREFIX("composite ", ROLE_COMPOSES),
	WHOLE("VSYNC-sf", ROLE_LATCH_TICK),
	WHOLE("VSYNC", ROLE_LATCH_TICK),
	WHOLE("VSYNC-app", ROLE_APP_TICK),
	PREFIX(LAYER_COUNTER, ROLE_LAYER),
	PREFIX("VSYNC", ROLE_NO_LAYER),
	WHOLE("FrameMissed", ROLE_HOLDS_BACK),
	PREFIX("PrevFramePending", ROLE_HOLDS_BACK),
	PREFIX("TX - ", ROLE_NO_LAYER),
	PREFIX("Prev", ROLE_NO_LAYER),
	PREFIX("hasClientComposition", ROLE_NO_LAYER),
	PREFIX("FramebufferSurface", ROLE_NO_LAYER),
};

/* In text, a driver's marker has "|0" after its name. */
static bool fits(const struct known_marker *row, const char *name)
{
	size_t length = strlen(row->name);

	return !strncmp(name, row->name, length) &&
	       (row->is_prefix || !name[length] || name[length] == '|');
}

const struct known_marker *known_marker(const char *name, u32 roles)
{
	for (const struct known_marker *row = table; row < table + ARRAY_SIZE(table); row++)
		if (*row->name == *name && fits(row, name))
			return row->roles & roles ? row : NULL;
	return NULL;
}

size_t marker_stem(char *to, const char *name, size_t length)
{
	size_t count = 0;

	for (size_t i = 0; i < length && name[i]; i++)
		if (!isdigit((u8)name[i]))
			to[count++] = name[i];
	to[count] = '\0';
	return count;
}

void layer_name_copy(char *to, const char *name, size_t length)
{
	size_t size = ITEM_TEXT_LEN, id = length;

	/* A counter and a frame must cut one layer's name at the same place. */
	if (length > strlen(LAYER_PREFIX) && text_begins(name, LAYER_PREFIX))
		size -= strlen(LAYER_COUNTER) - strlen(LAYER_PREFIX);
	text_copy(to, ITEM_TEXT_LEN, name, min_t(size_t, length, size - 1));
	while (length >= size && length - id < LAYER_ID_DIGITS && isdigit((u8)name[id - 1]))
		id--;
	if (id < length && name[--id] == '#')
		memcpy(to + size - 1 - (length - id), name + id, length - id);
}

static bool begins_with_any(const char *name, const char *const *starts)
{
	while (*starts && !text_begins(name, *starts))
		starts++;
	return *starts;
}

bool thread_draws_on_demand(const char *name)
{
	/* Flutter's threads have a number before the first two. The others are Chromium's. */
	static const char *const names[] = {
		".raster", ".gpu", "VizCompositor", "CompositorGpu", "CrGpuMain", "Chrome_InProcGp", NULL
	};

	return begins_with_any(name + strspn(name, "0123456789"), names);
}

bool thread_sends_vsync(const char *name)
{
	static const char *const names[] = {
		"TimerDispatch", "DispSync", "appEventThread", "EventThread", NULL
	};

	return !strcmp(name, "app") || begins_with_any(name, names);
}

bool thread_is_drivers(const char *name)
{
	return text_begins(name, "kgsl") || text_begins(name, "gmu");
}
