// SPDX-License-Identifier: GPL-2.0
#include "device/counters/metrics.h"

#define ON_A6XX		(1 << A6XX)
#define FROM_A7XX	(1 << A7XX | 1 << A8XX)
#define ON_ALL		(ON_A6XX | FROM_A7XX)

/* Its bus numbers its countables otherwise. */
#define ADRENO_630	0x060300

const struct countable clock_cycles = { GROUP_CP, { 0, 0, 1 }, 0 };
const struct countable busy_cycles = { GROUP_RBBM, { 6, 6, 3 }, 0 };

#define COUNTABLE(name, group, a6xx, a7xx, a8xx, binning_group) \
	static const struct countable name = { group, { a6xx, a7xx, a8xx }, binning_group }

/* A number that no formula uses is 0. */
COUNTABLE(preemptions,		GROUP_CP,	3, 3, 4,	0);
COUNTABLE(preemption_cycles,	GROUP_CP,	4, 4, 5,	0);
COUNTABLE(vertex_fetch_stalls,	GROUP_PC,	2, 2, 62,	GROUP_BV_PC);
COUNTABLE(vertices,		GROUP_PC,	26, 25, 73,	GROUP_BV_PC);
COUNTABLE(quads,		GROUP_HLSQ,	8, 0, 0,	0);
COUNTABLE(primitives,		GROUP_TSE,	6, 6, 7,	0);
COUNTABLE(rejected_primitives,	GROUP_TSE,	8, 8, 9,	0);
COUNTABLE(memory_stalls,	GROUP_UCHE,	1, 1, 2,	0);
COUNTABLE(texture_beats,	GROUP_UCHE,	4, 4, 26,	0);
COUNTABLE(vertex_beats,		GROUP_UCHE,	5, 5, 27,	0);
COUNTABLE(l2_texture_requests,	GROUP_UCHE,	9, 9, 12,	0);
COUNTABLE(l1_requests,		GROUP_TP,	6, 6, 7,	GROUP_BV_TP);
COUNTABLE(l1_misses,		GROUP_TP,	7, 7, 8,	GROUP_BV_TP);
COUNTABLE(shader_cycles,	GROUP_SP,	0, 0, 1,	0);
COUNTABLE(alu_cycles,		GROUP_SP,	1, 1, 2,	0);
COUNTABLE(texture_stalls,	GROUP_SP,	4, 4, 4,	GROUP_BV_SP);
COUNTABLE(shader_stalls,	GROUP_SP,	0, 7, 7,	0);
COUNTABLE(vertex_full_alu,	GROUP_SP,	35, 35, 35,	GROUP_BV_SP);
COUNTABLE(fragment_full_alu,	GROUP_SP,	40, 40, 40,	0);
COUNTABLE(fragment_half_alu,	GROUP_SP,	41, 41, 41,	0);
/* From a7xx on, this includes compute_work. */
COUNTABLE(fragment_work,	GROUP_SP,	74, 74, 74,	0);
COUNTABLE(vertex_work,		GROUP_SP,	76, 76, 76,	GROUP_BV_SP);
COUNTABLE(compute_work,		GROUP_SP,	78, 78, 78,	0);
COUNTABLE(pixels,		GROUP_SP,	0, 101, 101,	0);
COUNTABLE(read_beats_0,		GROUP_VBIF,	34, 34, 34,	0);
COUNTABLE(read_beats_1,		GROUP_VBIF,	35, 35, 35,	0);
COUNTABLE(written_beats_0,	GROUP_VBIF,	46, 46, 46,	0);
COUNTABLE(written_beats_1,	GROUP_VBIF,	47, 47, 47,	0);

#define TIMES(factor, countable)	{ &(countable), factor }
#define ONE(countable)			TIMES(1, countable)
#define OVER(...)			.over = { __VA_ARGS__ }
#define UNDER(...)			.under = { __VA_ARGS__ }
#define DEFAULT				.by_default = true

#define ALU_WORK	OVER(ONE(vertex_full_alu), ONE(fragment_full_alu), \
			     TIMES(0.5, fragment_half_alu))
#define A6XX_SHADING	UNDER(ONE(vertex_work), ONE(fragment_work), ONE(compute_work))
#define LATER_SHADING	UNDER(ONE(vertex_work), ONE(fragment_work))
/* From a7xx on, each of a core's two halves counts. */
#define BUSY_HALVES	UNDER(TIMES(2, busy_cycles))

#define UNVERIFIED	.doubt = "Mesa marks it as unverified"
#define NEVER_RUN	.doubt = "Mesa has never run it"
#define FACTOR_OF_4	.doubt = "it may be four times too low"
#define L2_FACTOR	.doubt = "its factor is 1/2 on a6xx and 2 later, so one may be wrong"

static const struct formula formulas[] = {
	{ "gpu_clock", ON_ALL, FORMULA_PER_SECOND, OVER(ONE(clock_cycles)) },
	{ "gpu_utilization", ON_A6XX, FORMULA_OF_ALL_CYCLES, OVER(ONE(busy_cycles)),
	  .doubt = "it is a7xx's; on a6xx Mesa counts CP's busy cycles, not RBBM's", DEFAULT },
	{ "gpu_utilization", FROM_A7XX, FORMULA_OF_ALL_CYCLES, OVER(ONE(busy_cycles)), DEFAULT },

	{ "shaders_busy", ON_A6XX, FORMULA_PER_CORE, OVER(ONE(shader_cycles)),
	  UNDER(ONE(busy_cycles)), .doubt = "Mesa has no formula for it on a6xx", DEFAULT },
	{ "shaders_busy", FROM_A7XX, FORMULA_PER_CORE, OVER(ONE(shader_cycles)), BUSY_HALVES,
	  DEFAULT },
	{ "shaders_stalled", FROM_A7XX, FORMULA_PER_CORE, OVER(ONE(shader_stalls)), BUSY_HALVES },
	{ "alu_working", ON_ALL, FORMULA_RATIO, OVER(TIMES(0.5, alu_cycles)),
	  UNDER(ONE(shader_cycles)), DEFAULT },
	{ "alu_capacity", ON_A6XX, FORMULA_RATIO, ALU_WORK, UNDER(TIMES(64, shader_cycles)),
	  FACTOR_OF_4 },
	{ "alu_capacity", FROM_A7XX, FORMULA_RATIO, ALU_WORK, UNDER(TIMES(128, shader_cycles)),
	  FACTOR_OF_4 },

	{ "vertex_share", ON_A6XX, FORMULA_RATIO, OVER(ONE(vertex_work)), A6XX_SHADING },
	{ "vertex_share", FROM_A7XX, FORMULA_RATIO, OVER(ONE(vertex_work)), LATER_SHADING },
	{ "fragment_share", ON_A6XX, FORMULA_RATIO, OVER(ONE(fragment_work)), A6XX_SHADING },
	{ "fragment_share", FROM_A7XX, FORMULA_RATIO,
	  OVER(ONE(fragment_work), TIMES(-1, compute_work)), LATER_SHADING },
	{ "compute_share", ON_A6XX, FORMULA_RATIO, OVER(ONE(compute_work)), A6XX_SHADING },
	{ "compute_share", FROM_A7XX, FORMULA_RATIO, OVER(ONE(compute_work)), LATER_SHADING },

	/* On a6xx Mesa takes these of all time at the top frequency; here they are of busy time. */
	{ "texture_fetch_stall", ON_A6XX, FORMULA_PER_CORE, OVER(ONE(texture_stalls)),
	  UNDER(ONE(busy_cycles)), UNVERIFIED, DEFAULT },
	{ "vertex_fetch_stall", ON_A6XX, FORMULA_PER_CORE, OVER(ONE(vertex_fetch_stalls)),
	  UNDER(ONE(busy_cycles)), UNVERIFIED, DEFAULT },
	{ "stalled_on_memory", ON_A6XX, FORMULA_PER_CORE, OVER(ONE(memory_stalls)),
	  UNDER(ONE(busy_cycles)), UNVERIFIED, DEFAULT },

	{ "texture_fetch_stall", FROM_A7XX, FORMULA_PER_CORE, OVER(ONE(texture_stalls)),
	  BUSY_HALVES, DEFAULT },
	{ "vertex_fetch_stall", FROM_A7XX, FORMULA_RATIO, OVER(ONE(vertex_fetch_stalls)),
	  UNDER(ONE(busy_cycles)), DEFAULT },
	{ "stalled_on_memory", FROM_A7XX, FORMULA_RATIO, OVER(ONE(memory_stalls)),
	  UNDER(TIMES(4, busy_cycles)), .doubt = "nobody knows why it is divided by 4", DEFAULT },

	{ "texture_l1_miss", ON_ALL, FORMULA_RATIO, OVER(ONE(l1_misses)), UNDER(ONE(l1_requests)),
	  DEFAULT },
	{ "texture_l2_miss", ON_A6XX, FORMULA_RATIO, OVER(TIMES(0.5, texture_beats)),
	  UNDER(ONE(l2_texture_requests)), L2_FACTOR },
	{ "texture_l2_miss", FROM_A7XX, FORMULA_RATIO, OVER(TIMES(2, texture_beats)),
	  UNDER(ONE(l2_texture_requests)), L2_FACTOR },

	{ "bytes_read", ON_ALL, FORMULA_BEATS_AS_BYTES, OVER(ONE(read_beats_0), ONE(read_beats_1)),
	  NEVER_RUN, DEFAULT },
	{ "bytes_written", ON_ALL, FORMULA_BEATS_AS_BYTES,
	  OVER(ONE(written_beats_0), ONE(written_beats_1)), NEVER_RUN, DEFAULT },
	{ "vertex_bytes_read", ON_A6XX, FORMULA_BEATS_AS_BYTES, OVER(ONE(vertex_beats)),
	  UNVERIFIED },
	{ "vertex_bytes_read", FROM_A7XX, FORMULA_BEATS_AS_BYTES, OVER(ONE(vertex_beats)) },

	{ "vertices", ON_ALL, FORMULA_PER_SECOND, OVER(ONE(vertices)), DEFAULT },
	{ "fragments", ON_A6XX, FORMULA_PER_SECOND, OVER(TIMES(4, quads)), DEFAULT },
	{ "fragments", FROM_A7XX, FORMULA_PER_SECOND, OVER(ONE(pixels)), DEFAULT },
	{ "primitives", ON_ALL, FORMULA_PER_SECOND, OVER(ONE(primitives)) },
	{ "primitives_rejected", ON_ALL, FORMULA_RATIO, OVER(ONE(rejected_primitives)),
	  UNDER(ONE(primitives)) },

	/* From a7xx on, each preemption is counted twice. */
	{ "preemptions", ON_A6XX, FORMULA_PER_SECOND, OVER(ONE(preemptions)) },
	{ "preemptions", FROM_A7XX, FORMULA_PER_SECOND, OVER(TIMES(0.5, preemptions)) },
	{ "preemption_delay", ON_A6XX, FORMULA_CYCLES_AS_NS, OVER(ONE(preemption_cycles)),
	  UNDER(ONE(preemptions)), .doubt = "it is a7xx's; Mesa's own for a6xx is not a time" },
	{ "preemption_delay", FROM_A7XX, FORMULA_CYCLES_AS_NS, OVER(ONE(preemption_cycles)),
	  UNDER(TIMES(0.5, preemptions)) },
};

const struct formula *formula_for(const struct series *metric, enum generation generation)
{
	for (size_t i = 0; i < ARRAY_SIZE(formulas); i++)
		if (formulas[i].generations & 1 << generation &&
		    !strcmp(formulas[i].metric, metric->name))
			return &formulas[i];
	return NULL;
}

const char *formula_doubt(const struct formula *formula, enum generation generation)
{
	return formula->doubt ?: generation == A8XX ? "it is taken to be as on a7xx" : NULL;
}

const char *metric_obstacle(const struct series *metric, const struct gpu *gpu)
{
	const struct formula *formula = formula_for(metric, gpu->generation);

	if (!formula)
		return "no formula is known for its generation";
	if (formula->kind == FORMULA_PER_CORE && !gpu->cores)
		return "its number of shader cores is not known";
	if (formula->over[0].countable->group == GROUP_VBIF && gpu->chip_id >> 8 == ADRENO_630)
		return "its bus has other countables";
	return NULL;
}
