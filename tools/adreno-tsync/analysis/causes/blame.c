// SPDX-License-Identifier: GPL-2.0
#include "analysis/causes/blame.h"
#include "util/order.h"

/* A cause is worth naming if it is this share of the largest, or that share of a refresh. */
#define OF_LARGEST	0.15
#define OF_REFRESH	0.25

/* Takes over the texts of @more. */
static void add(struct charge *charge, struct charge more)
{
	if (more.ns > 0)
		charge->ns += more.ns;
	if (more.ns > 0 && more.largest_ns > charge->largest_ns) {
		struct charge old = *charge;

		*charge = more;
		charge->ns = old.ns;
		more = old;
	}
	free(more.detail);
	free(more.sentence);
}

void blame_add(struct blame *blame, enum cause cause, double ns, struct witness witness,
	       const char *subject, const char *detail, const char *format, ...)
{
	va_list arguments;
	char *particulars;

	if (!(ns > 0))
		return;
	if (!span_length(witness.span))
		witness.span = (struct span){};
	va_start(arguments, format);
	particulars = xvasprintf(format, arguments);
	va_end(arguments);
	add(&blame->of[cause], (struct charge){
		ns, ns, xasprintf("%s", detail ?: particulars),
		xasprintf(cause_table[cause].sentence, subject, particulars), witness
	});
	free(particulars);
}

double blame_total(const struct blame *blame)
{
	double ns = 0;

	for (int cause = 0; cause < CAUSES; cause++)
		ns += blame->of[cause].ns;
	return ns;
}

void blame_move(struct blame *to, struct blame *from, double total_ns)
{
	double scale = total_ns / (blame_total(from) ?: 1);

	for (int cause = 0; cause < CAUSES; cause++) {
		from->of[cause].ns *= scale;
		from->of[cause].largest_ns *= scale;
		add(&to->of[cause], from->of[cause]);
	}
	*from = (struct blame){};
}

static int by_size(const void *first, const void *second)
{
	const struct reason *a = first, *b = second;

	return ORDER(b->ns, a->ns) ?: ORDER(a->cause, b->cause);
}

void blame_settle(struct blame *blame, struct hitch *hitch, double refresh_ns)
{
	double largest_ns = 0;

	for (int cause = 0; cause < CAUSES; cause++)
		largest_ns = max_t(double, largest_ns, blame->of[cause].ns);
	for (int cause = 0; cause < CAUSES; cause++) {
		struct charge *charge = &blame->of[cause];

		if (!charge->ns ||
		    charge->ns < min_t(double, OF_LARGEST * largest_ns, OF_REFRESH * refresh_ns)) {
			free(charge->detail);
			free(charge->sentence);
			continue;
		}
		hitch->reasons = array_grow(hitch->reasons, hitch->reason_count,
					    sizeof(*hitch->reasons));
		hitch->reasons[hitch->reason_count++] = (struct reason){
			.cause = cause,
			.ns = min_t(double, charge->ns, 0x1p62),
			.detail = charge->detail,
			.sentence = charge->sentence,
			.witness = charge->witness,
		};
	}
	SORT(hitch->reasons, hitch->reason_count, by_size);
	*blame = (struct blame){};
}
