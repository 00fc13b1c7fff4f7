// SPDX-License-Identifier: GPL-2.0
/* The command processor of an a6xx, which runs the rings that the software dispatcher fills */
#include <linux/bitfield.h>

#include "model.h"

#define INTERRUPT_CLEAR		0x37
#define INTERRUPT_MASK		0x38
#define INTERRUPT_STATUS	0x201
#define PREEMPTED		BIT(8)
#define TIMESTAMP_WRITTEN	BIT(20)
#define HUNG			BIT(23)

#define STATUS			0x210
#define STATUS_BUSY		BIT(23)

#define RING_BASE		0x800
#define RING_READ_ADDRESS	0x804
#define RING_READ		0x806
#define RING_WRITE		0x807
#define START			0x808
#define RING_WORDS		8192
/* A pair, in ticks, that counts only while the present ring runs */
#define RING_COUNTER		0x982

#define PREEMPT			0x8a0
#define PREEMPT_RECORD		0x8a3
/* Bytes into that record */
#define RECORD_WRITE		24
#define RECORD_READ_ADDRESS	32
#define RECORD_BASE		40

/* Invented: from a write pointer to the first packet, and from a request to the switch */
#define FETCH_NS		6000
#define PREEMPT_NS		30000

#define PACKET_TYPE		GENMASK(31, 28)
#define TYPE_REGISTERS		4
#define REGISTERS_COUNT		GENMASK(6, 0)
#define REGISTERS_FIRST		GENMASK(25, 8)
#define TYPE_OPERATION		7
#define OPERATION_COUNT		GENMASK(13, 0)
#define OPERATION_CODE		GENMASK(22, 16)

/* The operations that have an effect here. The rest are skipped. */
enum {
	WRITE_MEMORY = 0x3d,
	COPY_REGISTERS = 0x3e,
	RUN_BUFFER = 0x3f,
	WRITE_EVENT = 0x46,
	SWITCH_TABLE = 0x53,
	REPORT_READ_POINTER = 0x62,
	COPY_MEMORY = 0x73,
};

#define COPY_FIRST		GENMASK(17, 0)
#define COPY_COUNT		GENMASK(29, 18)
#define EVENT_INTERRUPTS	BIT(31)
#define EVENT_WORDS		4

/**
 * struct ring - what the CP keeps of a ring, also while it is preempted
 * @base: its address; 0 in an entry that is free
 * @read_address: where the driver wants @read
 * @read: the index of the next packet
 * @table: the page table of the process whose batch it has reached
 * @ran_ns: for how long it had been the present ring, when it was last preempted
 * @work: the buffer that it has reached
 * @working: that has yet to end
 */
struct ring {
	u64 base;
	u64 read_address;
	u32 read;
	u64 table;
	u64 ran_ns;
	struct model_work work;
	bool working;
};

static struct ring rings[MODEL_RINGS];
/* NULL until the CP is started */
static struct ring *ring;
static u64 switched_ns;
static u32 interrupts;
static struct model_timer fetch_timer, preempt_timer;

static void interrupt(u32 causes)
{
	interrupts |= causes;
	if (interrupts & model_registers[INTERRUPT_MASK])
		model_raise(LINE_GPU);
}

/* Of the present packet, whose header is word 0 */
static u32 word(u32 index)
{
	return model_load(0, ring->base + (ring->read + index) % RING_WORDS * sizeof(u32));
}

static u64 address_at(u32 index)
{
	return word(index) | (u64)word(index + 1) << 32;
}

static void store(u64 address, u32 index, u32 value)
{
	model_store(ring->table, address + index * sizeof(u32), value);
}

static void operate(u32 code, u32 count)
{
	switch (code) {
	case WRITE_MEMORY:
		for (u32 i = 0; i + 2 < count; i++)
			store(address_at(1), i, word(3 + i));
		break;
	case COPY_REGISTERS:
		for (u32 i = 0; i < max_t(u32, FIELD_GET(COPY_COUNT, word(1)), 1); i++)
			store(address_at(2), i, model_read(FIELD_GET(COPY_FIRST, word(1)) + i));
		break;
	case COPY_MEMORY:
		for (u32 i = 0; i < 2; i++)
			store(address_at(2), i, model_load(ring->table, address_at(4) + 4 * i));
		break;
	case RUN_BUFFER:
		ring->working = model_work_load(&ring->work, ring->table, address_at(1));
		break;
	case WRITE_EVENT:
		if (count == EVENT_WORDS)
			store(address_at(2), 0, word(4));
		if (word(1) & EVENT_INTERRUPTS)
			interrupt(TIMESTAMP_WRITTEN);
		break;
	case SWITCH_TABLE:
		ring->table = address_at(1);
		break;
	case REPORT_READ_POINTER:
		store(address_at(1), 0, (ring->read + 1 + count) % RING_WORDS);
		break;
	}
}

/* Gives the @count of words after any header. Returns the first register that they go to, or 0. */
u32 model_cp_register_packet(u32 header, u32 *count)
{
	if (FIELD_GET(PACKET_TYPE, header) != TYPE_REGISTERS) {
		*count = FIELD_GET(OPERATION_COUNT, header);
		return 0;
	}
	*count = FIELD_GET(REGISTERS_COUNT, header);
	return FIELD_GET(REGISTERS_FIRST, header);
}

/* Packets take no time, so the ticks that they copy around a buffer are its start and end. */
static void run(void)
{
	while (!ring->working && ring->read != model_registers[RING_WRITE]) {
		u32 header = word(0), count, first = model_cp_register_packet(header, &count);

		if (WARN_ONCE(!first && FIELD_GET(PACKET_TYPE, header) != TYPE_OPERATION,
			      "%08x is no packet\n", header))
			return;
		for (u32 i = 0; first && i < count; i++)
			model_write(first + i, word(1 + i));
		if (!first)
			operate(FIELD_GET(OPERATION_CODE, header), count);
		ring->read = (ring->read + 1 + count) % RING_WORDS;
	}
	model_store(0, ring->read_address, ring->read);
	model_pipe_run(PIPE_GRAPHICS, ring->working ? &ring->work : NULL);
}

static void on_fetch(struct model_timer *timer)
{
	run();
}

static void on_ended(int pipe, struct model_work *work)
{
	if (work->job.hang == MODEL_HANG_DETECTED)
		interrupt(HUNG);
	if (work->job.hang)
		return;
	ring->working = false;
	run();
}

static void switch_to(u64 base, u64 read_address)
{
	if (ring)
		ring->ran_ns += model_ns - switched_ns;
	switched_ns = model_ns;
	for (ring = rings; ring < rings + MODEL_RINGS - 1 && ring->base && ring->base != base;)
		ring++;
	ring->base = base;
	ring->read_address = read_address;
}

static void on_preempt(struct model_timer *timer)
{
	u64 record = model_pair(PREEMPT_RECORD);

	if (model_pipe_hung(PIPE_GRAPHICS))
		return;
	switch_to(model_load64(0, record + RECORD_BASE),
		  model_load64(0, record + RECORD_READ_ADDRESS));
	model_registers[RING_WRITE] = model_load(0, record + RECORD_WRITE);
	model_registers[PREEMPT] = 0;
	interrupt(PREEMPTED);
	run();
}

void model_cp_read(u32 index, u32 *value)
{
	if (index == INTERRUPT_STATUS)
		*value = interrupts;
	if (!ring)
		return;
	if (index == STATUS)
		*value = STATUS_BUSY * (ring->working || ring->read != model_registers[RING_WRITE]);
	else if (index == RING_READ)
		*value = ring->read;
	else if ((index & ~1) == RING_BASE)
		*value = ring->base >> 32 * (index & 1);
	else if ((index & ~1) == RING_COUNTER)
		*value = model_ticks_in(ring->ran_ns + model_ns - switched_ns) >> 32 * (index & 1);
}

void model_cp_written(u32 index, u32 value)
{
	if (index == INTERRUPT_CLEAR) {
		interrupts &= ~value;
	} else if (index == INTERRUPT_MASK) {
		interrupt(0);
	} else if (index == START && value) {
		model_pipe_reset();
		model_cp_reset();
		switch_to(model_pair(RING_BASE), model_pair(RING_READ_ADDRESS));
	} else if (ring && index == RING_WRITE) {
		model_timer_ensure(&fetch_timer, FETCH_NS);
	} else if (ring && index == PREEMPT && value & 1) {
		model_timer_ensure(&preempt_timer, PREEMPT_NS);
	}
}

void model_cp_reset(void)
{
	memset(rings, 0, sizeof(rings));
	ring = NULL;
	interrupts = 0;
	model_registers[RING_WRITE] = 0;
	fetch_timer.armed = false;
	preempt_timer.armed = false;
}

void model_cp_init(void)
{
	model_timer_init(&fetch_timer, on_fetch);
	model_timer_init(&preempt_timer, on_preempt);
	model_pipe_init(on_ended);
}
