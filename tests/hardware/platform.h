/* SPDX-License-Identifier: GPL-2.0 */
/* The calls that the model exports to a driver, as Qualcomm's kernels declare them */
#ifndef MODEL_PLATFORM_H
#define MODEL_PLATFORM_H

#include <linux/types.h>

struct device;
struct firmware;
struct iommu_domain;

/* The TTBR0 of a domain, for a KGSL that makes one for each process */
u64 adreno_model_table_of(struct iommu_domain *domain);

/* Loading the shader that takes the GPU out of secure mode */
ssize_t qcom_mdt_get_size(const struct firmware *firmware);
int qcom_mdt_load(struct device *device, const struct firmware *firmware, const char *name, int id,
		  void *memory, phys_addr_t address, size_t size, phys_addr_t *relocated);
int qcom_scm_pas_auth_and_reset(u32 id);
int qcom_scm_set_remote_state(u32 state, u32 id);

/* Other requests to the secure world */
int qcom_scm_kgsl_init_regs(u32 request);
int qcom_scm_kgsl_set_smmu_aperture(unsigned int bank);
int qcom_scm_kgsl_set_smmu_lpac_aperture(unsigned int bank);

/* The governor, which lives there too. An update returns a step in level; 0 is the fastest. */
bool qcom_scm_dcvs_core_available(void);
bool qcom_scm_dcvs_ca_available(void);
int qcom_scm_dcvs_init_v2(phys_addr_t levels, size_t size, int *version);
int qcom_scm_dcvs_init_ca_v2(phys_addr_t settings, size_t size);
int qcom_scm_dcvs_reset(void);
int qcom_scm_io_reset(void);
int qcom_scm_dcvs_update(int level, s64 total_us, s64 busy_us);
int qcom_scm_dcvs_update_v2(int level, s64 total_us, s64 busy_us);
int qcom_scm_dcvs_update_ca_v2(int level, s64 total_us, s64 busy_us, int contexts);

/* The database of the SoC's rails and buses */
u32 cmd_db_read_addr(const char *name);
const void *cmd_db_read_aux_data(const char *name, size_t *size);

#endif /* MODEL_PLATFORM_H */
