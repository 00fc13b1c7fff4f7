/* SPDX-License-Identifier: GPL-2.0 */
/* What differs between the kernels that the model runs on, 5.10 to 6.12 */
#ifndef MODEL_COMPAT_H
#define MODEL_COMPAT_H

#include <linux/io-pgtable.h>
#include <linux/iommu.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 9, 0)
#define MODEL_XLATE_CONST const
#else
#define MODEL_XLATE_CONST
#endif

/* From 5.18 a domain's operations have a table of their own, and map runs of pages. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 18, 0)
#define MODEL_DOMAIN_OPS_APART
#endif

static inline int model_iommu_register(struct iommu_device *iommu, const struct iommu_ops *ops,
				       struct device *device)
{
#ifdef MODEL_DOMAIN_OPS_APART
	return iommu_device_register(iommu, ops, device);
#else
	iommu_device_set_ops(iommu, ops);
	iommu_device_set_fwnode(iommu, device->fwnode);
	return iommu_device_register(iommu) ?: bus_set_iommu(device->bus, ops);
#endif
}

#endif /* MODEL_COMPAT_H */
