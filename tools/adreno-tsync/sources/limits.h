/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an input may ask of the tool. One that asks for more is refused with a message. A file may
 * be compressed once, and the packets in it once more.
 */
#ifndef SOURCES_LIMITS_H
#define SOURCES_LIMITS_H

#define MAX_ITEMS		500000000
/* Threads and processes */
#define MAX_NAMES		250000
/* Changes of a thread's or a process's name or owner */
#define MAX_SIGHTINGS		4000000
/* Perfetto's sequences and interned names */
#define MAX_DEFINITIONS		250000
#define MAX_CLOCK_POINTS	1000000
#define MAX_FAULTS		1000000
#define MAX_CPUS		4096
/* Of a line of text that is an event */
#define MAX_LINE		(64 << 10)
#define MAX_PACKET_MIB		32
#define MAX_ZSTD_WINDOW_LOG	25
/* Decompression may produce this many bytes, plus this many times the file's size. */
#define FREE_EXPANSION		(64 << 20)
#define MAX_EXPANSION		200
/* Times are added and subtracted as signed numbers. This is 146 years. */
#define MAX_NS			(1ULL << 62)

#endif /* SOURCES_LIMITS_H */
