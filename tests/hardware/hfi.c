// SPDX-License-Identifier: GPL-2.0
/* The GMU's side of the queues that hfi.h describes */
#include "hfi.h"
#include "model.h"

#define TABLE_ADDRESS	0x1f985

/* Words into the table's header, into each of its entries, and into a context's own header */
enum { TABLE_QUEUES = 4, TABLE_WORDS = 6 };
enum { ENTRY_START = 1, ENTRY_SIZE = 3, ENTRY_READ = 10, ENTRY_WRITE, ENTRY_WORDS };
enum { CONTEXT_START = 1, CONTEXT_SIZE, CONTEXT_READ = 5, CONTEXT_WRITE };

/* Every message is padded to a multiple of this many words. */
#define PADDING		4

static u32 at(u32 address, u32 index)
{
	return address + index * sizeof(u32);
}

static u32 load(u32 address)
{
	return model_load(model_gmu_table(), address);
}

static void store(u32 address, u32 value)
{
	model_store(model_gmu_table(), address, value);
}

struct hfi_queue hfi_table_queue(u32 index)
{
	u32 table = model_registers[TABLE_ADDRESS];
	u32 entry = at(table, TABLE_WORDS + index * ENTRY_WORDS);

	if (!table || index >= load(at(table, TABLE_QUEUES)))
		return (struct hfi_queue){};
	return (struct hfi_queue){ load(at(entry, ENTRY_START)), load(at(entry, ENTRY_SIZE)),
				   at(entry, ENTRY_READ), at(entry, ENTRY_WRITE) };
}

struct hfi_queue hfi_context_queue(u32 address)
{
	if (!address)
		return (struct hfi_queue){};
	return (struct hfi_queue){ load(at(address, CONTEXT_START)),
				   load(at(address, CONTEXT_SIZE)), at(address, CONTEXT_READ),
				   at(address, CONTEXT_WRITE) };
}

void hfi_tell_progress(u32 address, enum hfi_progress which, u32 timestamp)
{
	if (address)
		store(at(address, which), timestamp);
}

bool hfi_peek(const struct hfi_queue *queue, u32 *message)
{
	u32 read, words;

	if (!queue->words)
		return false;
	read = load(queue->read);
	if (read == load(queue->write))
		return false;
	words = FIELD_GET(HFI_WORDS, load(at(queue->start, read)));
	if (WARN_ONCE(!words, "an empty message at word %u of queue %x\n", read, queue->start))
		return false;
	for (u32 i = 0; i < words; i++)
		message[i] = load(at(queue->start, (read + i) % queue->words));
	return true;
}

void hfi_consume(const struct hfi_queue *queue, const u32 *message)
{
	u32 padded = ALIGN(FIELD_GET(HFI_WORDS, message[0]), PADDING);

	store(queue->read, (load(queue->read) + padded) % queue->words);
}

void hfi_send(u32 *message, u32 words)
{
	struct hfi_queue queue = hfi_table_queue(HFI_REPLIES);
	u32 write = load(queue.write), padded = ALIGN(words, PADDING);
	u32 used = (write + queue.words - load(queue.read)) % queue.words;

	if (WARN_ONCE(used + padded >= queue.words, "the host's queue is full\n"))
		return;
	message[0] |= FIELD_PREP(HFI_WORDS, words);
	for (u32 i = 0; i < words; i++)
		store(at(queue.start, (write + i) % queue.words), message[i]);
	store(queue.write, (write + padded) % queue.words);
	gmu_signal_message();
}

void hfi_acknowledge(u32 request, u32 result)
{
	u32 reply[] = { HFI_ACK | (request & HFI_ID), request, result };

	hfi_send(reply, ARRAY_SIZE(reply));
}
