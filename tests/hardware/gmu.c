// SPDX-License-Identifier: GPL-2.0
/* The GMU: how it boots and sleeps, and its answers to the driver's commands */
#include <linux/module.h>

#include "hfi.h"
#include "model.h"

#define FIRMWARE_VERSION	0x1d3f8
#define HFI_VERSION		0x1d3fc
#define RESET			0x1f800
#define BOOT_RESULT		0x1f81c
#define BOOTED			0x100
/* What the registers of power read while the shaders are off between frames */
#define COLLAPSED		3
#define HFI_READY		0x1f980
#define SLEEP_REQUEST		0x23b07
#define SLEEP_ANSWER		0x23b08
#define BUSY_STATUS		0x23b0c
#define BUSY			BIT(23)
/* As a gen8 has it. Earlier drivers go by the supply alone. */
#define CX_SWITCH		0x26421
#define CX_IS_OFF		BIT(15)
#define FUSES			0x27c00
#define FUSED_COMPUTE_RING	BIT(1)

/* The block that votes for power. It is always asleep, with every vote complete. */
#define RSCC			0x14000
#define RSCC_STATUS		(RSCC + 4)
#define RSCC_ASLEEP		BIT(16)
#define RSCC_VOTES		(RSCC + 0x340)
#define RSCC_END		(RSCC + 0x1000)

#define SIGNAL_CLEAR		0x1f991
#define SIGNAL_STATUS		0x1f992
#define SIGNAL_MASK		0x1f993
#define SIGNAL_MESSAGE		BIT(0)

#define DOORBELL		0x1f994
#define RING_COMMANDS		BIT(0)
#define RING_DISPATCH		GENMASK(23, 1)
/* Two parties can each hold the shaders on. A hold is answered by a signal. */
#define HOLDERS			2
#define HOLD(holder)		BIT(30 - 2 * (holder))
#define RELEASE(holder)		BIT(31 - 2 * (holder))
#define SIGNAL_HELD(holder)	BIT(31 - (holder))

/* The commands that need more than an acknowledgement, apart from the scheduler's */
enum {
	SET_LEVELS = 4,		/* count, another count, then three words a level */
	SET_FEATURE = 11,	/* feature, on */
	GET_VALUE = 12,		/* property */
	VOTE = 30,		/* how to answer, level */
	RUN_RAW = 131,		/* packets for the CP */
};

#define FEATURE_COLLAPSE	9
#define PROPERTY_CONTEXT_QUEUES	121
#define MAX_LEVELS		32

static unsigned int hfi_minor = 5;
module_param(hfi_minor, uint, 0444);
MODULE_PARM_DESC(hfi_minor, "The protocol's minor version. 4 adds active time; the model needs 2");
static bool context_queues = true;
module_param(context_queues, bool, 0444);
MODULE_PARM_DESC(context_queues, "Each context has its own queue, in place of the shared ones");

static u32 signals, holds;
static bool booted, collapses;
/* From the slowest, at 1. They outlast a sleep, as the driver need not send them again. */
static u32 level_mhz[MAX_LEVELS];

static void signal_host(u32 causes)
{
	signals |= causes;
	if (signals & ~model_registers[SIGNAL_MASK])
		model_raise(LINE_HFI);
}

void gmu_signal_message(void)
{
	signal_host(SIGNAL_MESSAGE);
}

/* The driver reads back the registers that these set. */
static void run_raw(const u32 *packet, const u32 *end)
{
	for (u32 count; packet < end; packet += 1 + count) {
		u32 first = model_cp_register_packet(*packet, &count);

		for (u32 i = 0; first && i < count; i++)
			model_write(first + i, packet[1 + i]);
	}
}

static u32 obey(const u32 *message)
{
	switch (FIELD_GET(HFI_ID, message[0])) {
	case SET_LEVELS:
		for (u32 i = 0; i < min_t(u32, message[1], MAX_LEVELS); i++)
			level_mhz[i] = message[3 + 3 * i + 2] / 1000;
		break;
	case SET_FEATURE:
		if (message[1] == FEATURE_COLLAPSE)
			collapses = message[2];
		break;
	case GET_VALUE:
		return message[1] == PROPERTY_CONTEXT_QUEUES && context_queues;
	case VOTE:
		if (message[2] < MAX_LEVELS)
			model_pipe_set_mhz(level_mhz[message[2]]);
		break;
	case RUN_RAW:
		run_raw(message + 1, message + FIELD_GET(HFI_WORDS, message[0]));
		break;
	}
	return 0;
}

static void take_commands(void)
{
	struct hfi_queue queue = hfi_table_queue(HFI_COMMANDS);
	static u32 message[HFI_MAX_WORDS];

	for (; hfi_peek(&queue, message); hfi_consume(&queue, message))
		if (!scheduler_command(message))
			hfi_acknowledge(message[0], obey(message));
}

static void ring_doorbell(u32 value)
{
	if (value & RING_COMMANDS)
		take_commands();
	if (value & RING_DISPATCH)
		scheduler_dispatch();
	for (int holder = 0; holder < HOLDERS; holder++) {
		if (value & HOLD(holder)) {
			holds |= BIT(holder);
			signals |= SIGNAL_HELD(holder);
		}
		if (value & RELEASE(holder))
			holds &= ~BIT(holder);
	}
}

void model_gmu_read(u32 index, u32 *value)
{
	if (index == model_chip.shader_power || index == model_chip.power_state)
		*value = !booted || (collapses && !holds && !scheduler_busy()) ? COLLAPSED : 0;
	if (index == model_chip.gating_done)
		*value = 1;
	switch (index) {
	case CX_SWITCH:
		*value = model_powered ? 0 : CX_IS_OFF;
		break;
	case FUSES:
		*value = FUSED_COMPUTE_RING;
		break;
	case FIRMWARE_VERSION:
		*value = (model_chip.generation == 7 ? 4 : 5) << 28 | 1 << 16 | 9 << 4;
		break;
	case HFI_VERSION:
		*value = 2 << 28 | hfi_minor << 16;
		break;
	case BOOT_RESULT:
		*value = booted ? BOOTED : 0;
		break;
	case HFI_READY:
		*value = booted;
		break;
	case SLEEP_ANSWER:
		*value = model_registers[SLEEP_REQUEST];
		break;
	case BUSY_STATUS:
		*value = scheduler_busy() ? BUSY : 0;
		break;
	case SIGNAL_STATUS:
		*value = signals;
		break;
	case RSCC_STATUS:
		*value |= RSCC_ASLEEP;
		break;
	case RSCC_VOTES ... RSCC_END:
		*value |= 1;
		break;
	}
}

void model_gmu_written(u32 index, u32 value)
{
	if (index == RESET && value)
		model_gmu_reset();
	else if (index == RESET)
		booted = true;
	else if (index == SIGNAL_CLEAR)
		signals &= ~value;
	else if (index == SIGNAL_MASK)
		signal_host(0);
	else if (index == DOORBELL && booted)
		ring_doorbell(value);
}

void model_gmu_reset(void)
{
	booted = false;
	collapses = false;
	signals = 0;
	holds = 0;
	if (model_chip.has_gmu)
		scheduler_reset();
}

void model_gmu_init(void)
{
	scheduler_init();
}
