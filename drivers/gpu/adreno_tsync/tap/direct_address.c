// SPDX-License-Identifier: GPL-2.0
#include <linux/of.h>
#include <linux/of_address.h>

#include "core/core.h"
#include "params.h"
#include "tap/direct_address.h"

#define OVERLAY_COMPATIBLE	"qcom,adreno-always-on-counter"
#define GPU_COMPATIBLE		"qcom,kgsl-3d0"
/* The same, on boards where the drm/msm driver would claim that name */
#define GPU_COMPATIBLE_NO_DRM	"qcom,kgsl"
#define GPU_REGION		"kgsl_3d0_reg_memory"

/* The register that KGSL itself reads, in 32-bit words from the start of GPU_REGION */
#define GMU_ALWAYS_ON		0x1f888
#define GMU_CX_AO		0x1f880
#define GMUCX_AO		0x1f840

/* Kona's GPU has only the generic compatible string, so its Adreno 650 is known by its chip id. */
#define A650_CHIP_ID		0x06050000
#define CHIP_PATCH_MASK		0xff

/* The SoCs are kalama (gen7-2), anorak (gen7-6), pineapple (gen7-9), sun (gen8-0) and canoe. */
static const struct {
	const char *compatible;
	u32 word;
} gpus[] = {
	{ "qcom,adreno-gpu-gen7-2-0", GMU_ALWAYS_ON },
	{ "qcom,adreno-gpu-gen7-2-1", GMU_ALWAYS_ON },
	{ "qcom,adreno-gpu-gen7-6-0", GMU_ALWAYS_ON },
	{ "qcom,adreno-gpu-gen7-9-0", GMU_CX_AO },
	{ "qcom,adreno-gpu-gen7-9-1", GMU_CX_AO },
	{ "qcom,adreno-gpu-gen8-0-0", GMUCX_AO },
	{ "qcom,adreno-gpu-gen8-0-1", GMUCX_AO },
	{ "qcom,adreno-gpu-gen8-2-0", GMUCX_AO },
};

/* The regions that KGSL keeps clocked while it submits. A GMU's others are not. */
static const struct {
	const char *compatible;
	const char *name;
} regions[] = {
	{ GPU_COMPATIBLE, GPU_REGION },
	{ GPU_COMPATIBLE_NO_DRM, GPU_REGION },
	{ "qcom,gpu-gmu", "kgsl_gmu_reg" },
	{ "qcom,gpu-rgmu", "kgsl_rgmu" },
	{ "qcom,gen7-gmu", "gmu" },
	{ "qcom,gen8-gmu", "gmu" },
};

static struct device_node *find_enabled(const char *compatible)
{
	struct device_node *node;

	for_each_compatible_node(node, NULL, compatible)
		if (of_device_is_available(node))
			break;
	return node;
}

static bool find_region(const char *compatible, const char *name, struct resource *region)
{
	struct device_node *node = find_enabled(compatible);
	int index = node ? of_property_match_string(node, "reg-names", name) : -ENODEV;
	bool found = index >= 0 && !of_address_to_resource(node, index, region);

	of_node_put(node);
	return found;
}

static bool belongs_to_gpu(phys_addr_t address)
{
	struct resource region;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(regions); i++)
		if (find_region(regions[i].compatible, regions[i].name, &region) &&
		    address >= region.start && address <= region.end &&
		    region.end - address >= TSYNC_REGISTER_SIZE - 1)
			return true;
	return false;
}

static u32 counter_word(struct device_node *gpu)
{
	u32 chip_id;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(gpus); i++)
		if (of_device_is_compatible(gpu, gpus[i].compatible))
			return gpus[i].word;
	if (!of_property_read_u32(gpu, "qcom,chipid", &chip_id) &&
	    (chip_id & ~CHIP_PATCH_MASK) == A650_CHIP_ID)
		return GMU_ALWAYS_ON;
	return 0;
}

static const char *derive(struct tsync_register *counter)
{
	const char *compatible = GPU_COMPATIBLE;
	struct device_node *gpu;
	struct resource region;
	u32 word;

	if (!find_region(compatible, GPU_REGION, &region)) {
		compatible = GPU_COMPATIBLE_NO_DRM;
		if (!find_region(compatible, GPU_REGION, &region))
			return "the device tree has no " GPU_COMPATIBLE " node with " GPU_REGION;
	}
	gpu = find_enabled(compatible);
	word = counter_word(gpu);
	of_node_put(gpu);
	if (!word)
		return "unknown GPU";
	counter->address = region.start + word * sizeof(u32);
	return NULL;
}

static const char *read_overlay(struct device_node *overlay, struct tsync_register *counter)
{
	struct resource region;

	if (of_address_to_resource(overlay, 0, &region) ||
	    resource_size(&region) != TSYNC_REGISTER_SIZE)
		return "the overlay's reg is not one 8-byte register";
	if (!of_property_read_u32(overlay, "clock-frequency", &counter->hz) &&
	    (counter->hz < TSYNC_MIN_HZ || counter->hz > TSYNC_MAX_HZ))
		return "the overlay's clock-frequency is not between 1 MHz and 1 GHz";
	counter->address = region.start;
	return NULL;
}

static const char *check(phys_addr_t address)
{
	if (!IS_ALIGNED(address, sizeof(u32)))
		return "the address is not aligned";
	if (!belongs_to_gpu(address))
		return "the address is outside the GPU's and the GMU's registers";
	return NULL;
}

struct tsync_register tsync_direct_address(void)
{
	struct tsync_register counter = {};
	struct device_node *overlay;
	const char *refusal;

	if (tsync_params.direct == TSYNC_DIRECT_NEVER)
		return counter;
	overlay = find_enabled(OVERLAY_COMPATIBLE);
	if (!overlay && tsync_params.direct == TSYNC_DIRECT_IF_NAMED)
		return counter;

	refusal = overlay ? read_overlay(overlay, &counter) : derive(&counter);
	of_node_put(overlay);
	refusal = refusal ?: check(counter.address);
	return refusal ? (struct tsync_register){ .refusal = refusal } : counter;
}
