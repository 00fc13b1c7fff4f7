// SPDX-License-Identifier: GPL-2.0
/*
 * The IOMMU: a driver that keeps Arm's page tables for KGSL's domains, and the walk by which
 * the GPU and the GMU reach memory through those, or through the tables that KGSL makes itself.
 */
#include <linux/adreno-smmu-priv.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/slab.h>

#include "compat.h"
#include "model.h"
#include "platform.h"

/* Addresses with this bit set are the driver's own, and have the same table for every process. */
#define ADDRESS_BITS	48
#define ADDRESS_MASK	GENMASK_ULL(ADDRESS_BITS - 1, 0)

#define LEVEL_BITS	9
#define ENTRY_VALID	BIT(0)
#define ENTRY_ADDRESS	GENMASK_ULL(ADDRESS_BITS - 1, PAGE_SHIFT)

/* The one cell of an "iommus" property */
enum { STREAM_GRAPHICS, STREAM_OTHER, STREAM_GMU, STREAMS };

/* Its two halves are for addresses without and with that bit. */
struct model_domain {
	struct iommu_domain domain;
	struct io_pgtable_cfg config[2];
	struct io_pgtable_ops *half[2];
};

static struct iommu_device iommu;
static struct device *smmu;
/* The tables of each stream's domain, by half */
static u64 attached[STREAMS][2];

static struct model_domain *to_model(struct iommu_domain *domain)
{
	return container_of(domain, struct model_domain, domain);
}

static int half_index(u64 address)
{
	return address >> ADDRESS_BITS & 1;
}

static struct io_pgtable_ops *half_of(struct iommu_domain *domain, u64 address)
{
	return to_model(domain)->half[half_index(address)];
}

u64 adreno_model_table_of(struct iommu_domain *domain)
{
	return to_model(domain)->config[0].arm_lpae_s1_cfg.ttbr;
}
EXPORT_SYMBOL_GPL(adreno_model_table_of);

u64 model_gmu_table(void)
{
	return attached[STREAM_GMU][0];
}

/* NULL if nothing is mapped there. The domains have no blocks, so a walk has every level. */
void *model_memory(u64 table, u64 address)
{
	u64 entry = half_index(address) ? attached[STREAM_GRAPHICS][1] : table;

	for (int shift = ADDRESS_BITS - LEVEL_BITS; shift >= PAGE_SHIFT; shift -= LEVEL_BITS) {
		u64 *entries = phys_to_virt(entry & ENTRY_ADDRESS);

		if (!(entry & ENTRY_ADDRESS))
			return NULL;
		entry = READ_ONCE(entries[address >> shift & (BIT(LEVEL_BITS) - 1)]);
		if (!(entry & ENTRY_VALID))
			return NULL;
	}
	return phys_to_virt(entry & ENTRY_ADDRESS) + offset_in_page(address);
}

/* Page faults are not modelled: what is not mapped reads as 0, and the truth says so. */
static u32 *word_at(u64 table, u64 address)
{
	static u32 nowhere;
	u32 *word = model_memory(table, address);

	if (word)
		return word;
	model_truth_event("unmapped_access", address);
	nowhere = 0;
	return &nowhere;
}

u32 model_load(u64 table, u64 address)
{
	return READ_ONCE(*word_at(table, address));
}

void model_store(u64 table, u64 address, u32 value)
{
	/* The driver may act on this word as soon as it sees it, so earlier ones go first. */
	smp_store_release(word_at(table, address), value);
}

/* There is no TLB. */
static void flush_all(void *cookie)
{
}

static void flush_walk(unsigned long address, size_t size, size_t granule, void *cookie)
{
}

static const struct iommu_flush_ops flush_ops = {
	.tlb_flush_all = flush_all,
	.tlb_flush_walk = flush_walk,
};

static void free_domain(struct iommu_domain *domain)
{
	free_io_pgtable_ops(to_model(domain)->half[0]);
	free_io_pgtable_ops(to_model(domain)->half[1]);
	kfree(to_model(domain));
}

static struct iommu_domain *alloc_domain(unsigned int type)
{
	struct model_domain *made = kzalloc(sizeof(*made), GFP_KERNEL);

	if (!made)
		return NULL;
	for (int i = 0; i < 2; i++) {
		made->config[i] = (struct io_pgtable_cfg){
			.pgsize_bitmap = PAGE_SIZE,
			.ias = ADDRESS_BITS,
			.oas = ADDRESS_BITS,
			.coherent_walk = true,
			.tlb = &flush_ops,
			.iommu_dev = smmu,
		};
		made->half[i] = alloc_io_pgtable_ops(ARM_64_LPAE_S1, &made->config[i], made);
	}
	if (made->half[0] && made->half[1])
		return &made->domain;
	free_domain(&made->domain);
	return NULL;
}

static const struct io_pgtable_cfg *get_ttbr1_cfg(const void *cookie)
{
	return &((const struct model_domain *)cookie)->config[1];
}

static int set_ttbr0_cfg(const void *cookie, const struct io_pgtable_cfg *config)
{
	return 0;
}

static int attach(struct iommu_domain *domain, struct device *device)
{
	u32 stream = dev_iommu_fwspec_get(device)->ids[0];
	struct adreno_smmu_priv *adreno = dev_get_drvdata(device);
	unsigned long flags = model_enter();

	for (int i = 0; i < 2; i++)
		attached[stream][i] = to_model(domain)->config[i].arm_lpae_s1_cfg.ttbr;
	model_leave(flags);

	/* A KGSL that makes its own tables for processes asks here what they should be like. */
	if (domain->type == IOMMU_DOMAIN_UNMANAGED && stream != STREAM_GMU && adreno) {
		adreno->cookie = to_model(domain);
		adreno->get_ttbr1_cfg = get_ttbr1_cfg;
		adreno->set_ttbr0_cfg = set_ttbr0_cfg;
	}
	return 0;
}

static phys_addr_t translate(struct iommu_domain *domain, dma_addr_t address)
{
	struct io_pgtable_ops *half = half_of(domain, address);

	return half->iova_to_phys(half, address & ADDRESS_MASK);
}

#ifdef MODEL_DOMAIN_OPS_APART
static int map(struct iommu_domain *domain, unsigned long address, phys_addr_t memory, size_t size,
	       size_t count, int protection, gfp_t gfp, size_t *mapped)
{
	struct io_pgtable_ops *half = half_of(domain, address);

	return half->map_pages(half, address & ADDRESS_MASK, memory, size, count, protection, gfp,
			       mapped);
}

static size_t unmap(struct iommu_domain *domain, unsigned long address, size_t size, size_t count,
		    struct iommu_iotlb_gather *gather)
{
	struct io_pgtable_ops *half = half_of(domain, address);

	return half->unmap_pages(half, address & ADDRESS_MASK, size, count, gather);
}

static const struct iommu_domain_ops domain_ops = {
	.attach_dev = attach,
	.map_pages = map,
	.unmap_pages = unmap,
	.iova_to_phys = translate,
	.free = free_domain,
};
#else
static int map(struct iommu_domain *domain, unsigned long address, phys_addr_t memory, size_t size,
	       int protection, gfp_t gfp)
{
	struct io_pgtable_ops *half = half_of(domain, address);

	return half->map(half, address & ADDRESS_MASK, memory, size, protection, gfp);
}

static size_t unmap(struct iommu_domain *domain, unsigned long address, size_t size,
		    struct iommu_iotlb_gather *gather)
{
	struct io_pgtable_ops *half = half_of(domain, address);

	return half->unmap(half, address & ADDRESS_MASK, size, gather);
}
#endif

static struct iommu_device *probe_device(struct device *device)
{
	return dev_iommu_fwspec_get(device) ? &iommu : ERR_PTR(-ENODEV);
}

static void release_device(struct device *device)
{
}

static int read_stream(struct device *device, MODEL_XLATE_CONST struct of_phandle_args *cells)
{
	u32 stream = cells->args[0];

	return stream < STREAMS ? iommu_fwspec_add_ids(device, &stream, 1) : -EINVAL;
}

static int default_domain_type(struct device *device)
{
	return IOMMU_DOMAIN_IDENTITY;
}

static const struct iommu_ops iommu_ops = {
	.domain_alloc = alloc_domain,
	.probe_device = probe_device,
	.release_device = release_device,
	.device_group = generic_device_group,
	.of_xlate = read_stream,
	.def_domain_type = default_domain_type,
	.pgsize_bitmap = PAGE_SIZE,
	.owner = THIS_MODULE,
#ifdef MODEL_DOMAIN_OPS_APART
	.default_domain_ops = &domain_ops,
#else
	.attach_dev = attach,
	.map = map,
	.unmap = unmap,
	.iova_to_phys = translate,
	.domain_free = free_domain,
#endif
};

int model_smmu_init(struct platform_device *device)
{
	smmu = &device->dev;
	return iommu_device_sysfs_add(&iommu, smmu, NULL, "adreno_model") ?:
	       model_iommu_register(&iommu, &iommu_ops, smmu);
}
