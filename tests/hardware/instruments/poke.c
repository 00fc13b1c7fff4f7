// SPDX-License-Identifier: GPL-2.0
/*
 * Takes KGSL's place on the board, and does what a script says, so that the model can be tested
 * with no real driver. Write one command to the parameter "do". Numbers are hexadecimal.
 *
 *   power 0|1		clock HZ		set REGISTER VALUE	store OFFSET WORD...
 *   get REGISTER	load OFFSET		table			interrupts
 *
 * The last four log "poke: NS VALUE", NS being CLOCK_MONOTONIC_RAW just before. An OFFSET is in
 * bytes, into one buffer. The GMU sees that at BUFFER, and the GPU there in the table that "table"
 * gives, and at BUFFER + GLOBAL in any.
 */
#include <linux/clk.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/iommu.h>
#include <linux/module.h>
#include <linux/of_device.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>
#include <linux/regulator/consumer.h>

#include "../model.h"
#include "../platform.h"

#define BUFFER		0x10000000
#define GLOBAL		BIT_ULL(48)
#define BUFFER_BYTES	SZ_256K
#define MAX_WORDS	32

static u32 __iomem *registers;
static u32 *buffer;
static struct regulator *supply;
static struct clk *core_clock;
static struct iommu_domain *gpu_domain;
static atomic_t interrupts;

static int answer(u64 ns, u64 value)
{
	pr_info("poke: %llu %llu\n", ns, value);
	return 0;
}

static int obey(const char *text, const struct kernel_param *param)
{
	const char *rest = strchrnul(text, ' ');
	u32 words[MAX_WORDS] = {};
	int count = 0, length;
	u64 ns;

	for (; count < MAX_WORDS && sscanf(rest, "%x%n", &words[count], &length) == 1; count++)
		rest += length;
	ns = ktime_get_raw_ns();
	if (strstarts(text, "get"))
		return answer(ns, readl(registers + words[0]));
	if (strstarts(text, "load"))
		return answer(ns, READ_ONCE(buffer[words[0] / sizeof(u32)]));
	if (strstarts(text, "table"))
		return answer(ns, adreno_model_table_of(gpu_domain));
	if (strstarts(text, "interrupts"))
		return answer(ns, atomic_read(&interrupts));
	if (strstarts(text, "power"))
		return words[0] ? regulator_enable(supply) : regulator_disable(supply);
	if (strstarts(text, "clock"))
		return clk_set_rate(core_clock, words[0]);
	if (strstarts(text, "set"))
		writel(words[1], registers + words[0]);
	else if (strstarts(text, "store") && count)
		memcpy(&buffer[words[0] / sizeof(u32)], &words[1], (count - 1) * sizeof(u32));
	else
		return -EINVAL;
	return 0;
}

static const struct kernel_param_ops do_ops = { .set = obey };
module_param_cb(do, &do_ops, NULL, 0200);

static irqreturn_t count_interrupt(int irq, void *unused)
{
	atomic_inc(&interrupts);
	return IRQ_HANDLED;
}

static struct platform_device *device_at(const char *path)
{
	struct device_node *node = of_find_node_by_path(path);

	return of_find_device_by_node(node) ?: of_platform_device_create(node, NULL, NULL);
}

/* Returns NULL on failure. */
static struct iommu_domain *show_buffer_to(struct device *device)
{
	int access = IOMMU_READ | IOMMU_WRITE;
	struct iommu_domain *domain;

	of_dma_configure(device, device->of_node, true);
	domain = iommu_domain_alloc(&platform_bus_type);
	if (!domain || iommu_attach_device(domain, device) ||
	    iommu_map(domain, BUFFER, virt_to_phys(buffer), BUFFER_BYTES, access) ||
	    iommu_map(domain, BUFFER + GLOBAL, virt_to_phys(buffer), BUFFER_BYTES, access))
		return NULL;
	return domain;
}

/* There is no exit, so nothing is given back. */
static int __init poke_init(void)
{
	bool has_gmu = of_find_node_by_path("/soc/gmu");
	struct platform_device *powered = device_at(has_gmu ? "/soc/gmu" : "/soc/gpu");

	registers = ioremap(MODEL_BASE, MODEL_SIZE);
	buffer = alloc_pages_exact(BUFFER_BYTES, GFP_KERNEL | __GFP_ZERO);
	supply = regulator_get(&powered->dev, "vddcx");
	core_clock = clk_get(&powered->dev, NULL);
	if (!registers || !buffer || IS_ERR(supply) || IS_ERR(core_clock))
		return -ENODEV;
	gpu_domain = show_buffer_to(&device_at("/soc/smmu/gfx3d_user")->dev);
	if (!gpu_domain || (has_gmu && !show_buffer_to(&powered->dev)))
		return -ENODEV;
	return request_irq(platform_get_irq(powered, 0), count_interrupt, 0, "poke", NULL);
}
module_init(poke_init);

MODULE_DESCRIPTION("Drives the hardware model from a script");
MODULE_LICENSE("GPL");
