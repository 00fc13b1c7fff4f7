// SPDX-License-Identifier: GPL-2.0
#include "analysis/causes/cause_table.h"

#define CAUSE(id, name, sentence, advice) { name, sentence, advice },

const struct cause_row cause_table[CAUSES] = {
#include "analysis/causes/cause_rows.h"
};
