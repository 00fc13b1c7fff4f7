// SPDX-License-Identifier: GPL-2.0
#include "formats/item.h"

_Static_assert(sizeof(struct item) == offsetof(struct item, words) +
	       sizeof(((struct item *)0)->words), "item.words must cover every body");

_Static_assert(offsetof(struct item_hole, cause) == 40, "captures store a hole's cause here");

const struct item blank_item;
