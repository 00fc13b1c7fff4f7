/* SPDX-License-Identifier: GPL-2.0 */
/* As much of KGSL's ioctl interface as a load needs. No distribution ships its header. */
#ifndef TEST_KGSL_H
#define TEST_KGSL_H

#include <stdint.h>
#include <sys/ioctl.h>

#define CONTEXT_PRIORITY_SHIFT	12
#define CONTEXT_COMPUTE_RING	0x20000000

#define BUFFER_IS_COMMANDS	1
#define EVENT_IS_FENCE		2
#define SYNC_IS_FENCE		1

struct context_create {
	uint32_t flags;
	uint32_t id;
};

struct timestamp_wait {
	uint32_t context;
	uint32_t timestamp;
	uint32_t timeout_ms;
};

struct timestamp_event {
	int32_t type;
	uint32_t timestamp;
	uint32_t context;
	int *fence;
	size_t size;
};

struct object_alloc {
	uint64_t size;
	uint64_t flags;
	uint64_t address_length;
	uint64_t map_size;
	uint32_t id;
	uint32_t unused[3];
};

struct object_info {
	uint64_t gpu_address;
	uint64_t unused[4];
	uint32_t id;
};

struct command_buffer {
	uint64_t offset;
	uint64_t gpu_address;
	uint64_t size;
	uint32_t flags;
	uint32_t id;
};

struct command_sync {
	int *fence;
	uint64_t size;
	uint32_t type;
};

struct command_list {
	void *entries;
	uint32_t entry_size;
	uint32_t count;
};

struct command {
	uint64_t flags;
	struct command_list buffers;
	struct command_list objects;
	struct command_list syncs;
	uint32_t context;
	uint32_t timestamp;
};

#define KGSL_WAIT		_IOW(0x09, 0x07, struct timestamp_wait)
#define KGSL_CREATE_CONTEXT	_IOWR(0x09, 0x13, struct context_create)
#define KGSL_TIMESTAMP_EVENT	_IOWR(0x09, 0x33, struct timestamp_event)
#define KGSL_ALLOC		_IOWR(0x09, 0x45, struct object_alloc)
#define KGSL_OBJECT_INFO	_IOWR(0x09, 0x47, struct object_info)
#define KGSL_COMMAND		_IOWR(0x09, 0x4a, struct command)

#endif /* TEST_KGSL_H */
