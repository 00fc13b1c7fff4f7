/* SPDX-License-Identifier: GPL-2.0 */
/* HFI: the queues in memory through which KGSL and the GMU's firmware exchange messages */
#ifndef MODEL_HFI_H
#define MODEL_HFI_H

#include <linux/bitfield.h>
#include <linux/types.h>

/* A message's first word. An acknowledgement goes on with the request's, and then a result. */
#define HFI_ID		GENMASK(7, 0)
#define HFI_WORDS	GENMASK(15, 8)
#define HFI_ACK		BIT(16)

#define HFI_MAX_WORDS	256

enum { HFI_COMMANDS, HFI_REPLIES, HFI_DEBUG, HFI_FIRST_DISPATCH };

/* The GMU's addresses of a queue's words and of its two indexes. @words is 0 for no queue. */
struct hfi_queue {
	u32 start;
	u32 words;
	u32 read;
	u32 write;
};

/* One of the queues in the driver's table */
struct hfi_queue hfi_table_queue(u32 index);
/* The queue of one context, whose header is at @address */
struct hfi_queue hfi_context_queue(u32 address);

/* Words of that header, which tell the driver how far the context has got with its fences */
enum hfi_progress { HFI_SIGNALLED = 3, HFI_WAITED };

void hfi_tell_progress(u32 address, enum hfi_progress which, u32 timestamp);

/* Copies the next message, if there is one, to a buffer of HFI_MAX_WORDS. It stays queued. */
bool hfi_peek(const struct hfi_queue *queue, u32 *message);
/* Takes off the queue the @message that hfi_peek() gave. */
void hfi_consume(const struct hfi_queue *queue, const u32 *message);
/* Sends @message to the host, with its length filled in */
void hfi_send(u32 *message, u32 words);
void hfi_acknowledge(u32 request, u32 result);

/* gmu.c */
void gmu_signal_message(void);

/* scheduler.c: what the firmware does with contexts and their batches */
void scheduler_init(void);
void scheduler_reset(void);
bool scheduler_busy(void);
/* False if the message is not one of the scheduler's. If it is, it will be acknowledged. */
bool scheduler_command(const u32 *message);
void scheduler_dispatch(void);

#endif /* MODEL_HFI_H */
