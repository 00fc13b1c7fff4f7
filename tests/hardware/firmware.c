// SPDX-License-Identifier: GPL-2.0
/* The platform's firmware. It grants every request, and decides one thing: the GPU's level. */
#include <linux/mm.h>
#include <linux/module.h>

#include "platform.h"

/* The governor keeps the GPU between these shares of busy time. */
#define SLOWER_BELOW_PERCENT	70
#define FASTER_ABOVE_PERCENT	85

static bool governor;
module_param(governor, bool, 0644);
MODULE_PARM_DESC(governor, "The level follows the load. Otherwise it is the fastest allowed");

int qcom_scm_dcvs_update(int level, s64 total_us, s64 busy_us)
{
	if (!governor)
		return -level;
	if (busy_us * 100 > total_us * FASTER_ABOVE_PERCENT)
		return -1;
	return busy_us * 100 < total_us * SLOWER_BELOW_PERCENT;
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_update);

int qcom_scm_dcvs_init_v2(phys_addr_t levels, size_t size, int *version)
{
	/* The driver refuses any later one. */
	*version = 0;
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_init_v2);

const void *cmd_db_read_aux_data(const char *name, size_t *size)
{
	/* A rail's voltage levels, rising */
	static const u16 levels[] = { 0, 48, 64, 128, 192, 256, 320, 384, 416 };
	/* A bus's unit of bandwidth (two words), width and domain */
	static const u16 bus[] = { 1000, 0, 4, 0 };
	bool rail = strstr(name, ".lvl");

	if (size)
		*size = rail ? sizeof(levels) : sizeof(bus);
	return rail ? levels : bus;
}
EXPORT_SYMBOL_GPL(cmd_db_read_aux_data);

int qcom_scm_dcvs_update_v2(int level, s64 total_us, s64 busy_us)
{
	return qcom_scm_dcvs_update(level, total_us, busy_us);
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_update_v2);

int qcom_scm_dcvs_update_ca_v2(int level, s64 total_us, s64 busy_us, int contexts)
{
	return qcom_scm_dcvs_update(level, total_us, busy_us);
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_update_ca_v2);

bool qcom_scm_dcvs_core_available(void)
{
	return true;
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_core_available);

bool qcom_scm_dcvs_ca_available(void)
{
	return false;
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_ca_available);

int qcom_scm_dcvs_init_ca_v2(phys_addr_t settings, size_t size)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_init_ca_v2);

int qcom_scm_dcvs_reset(void)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_dcvs_reset);

int qcom_scm_io_reset(void)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_io_reset);

ssize_t qcom_mdt_get_size(const struct firmware *firmware)
{
	return PAGE_SIZE;
}
EXPORT_SYMBOL_GPL(qcom_mdt_get_size);

int qcom_mdt_load(struct device *device, const struct firmware *firmware, const char *name, int id,
		  void *memory, phys_addr_t address, size_t size, phys_addr_t *relocated)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_mdt_load);

int qcom_scm_pas_auth_and_reset(u32 id)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_pas_auth_and_reset);

int qcom_scm_set_remote_state(u32 state, u32 id)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_set_remote_state);

int qcom_scm_kgsl_init_regs(u32 request)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_kgsl_init_regs);

int qcom_scm_kgsl_set_smmu_aperture(unsigned int bank)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_kgsl_set_smmu_aperture);

int qcom_scm_kgsl_set_smmu_lpac_aperture(unsigned int bank)
{
	return 0;
}
EXPORT_SYMBOL_GPL(qcom_scm_kgsl_set_smmu_lpac_aperture);

u32 cmd_db_read_addr(const char *name)
{
	return 1;
}
EXPORT_SYMBOL_GPL(cmd_db_read_addr);
