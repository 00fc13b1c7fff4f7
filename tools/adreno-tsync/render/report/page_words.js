// SPDX-License-Identifier: GPL-2.0
// What the tooltips, the record and the lanes' labels say.

const traceTime = (time, digits = 6) => ((data.origin + time) / 1e9).toFixed(digits) + " s";

function duration(ns) {
	const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]]
		.find(([size]) => Math.abs(ns) >= size) || [1, "ns"];

	return `${Number((ns / scale).toPrecision(4))} ${unit}`;
}

function describePreemptions(batches, i) {
	const held = new Map();

	for (const { row, ns } of preemptionsOf(batches, i))
		held.set(row, (held.get(row) ?? 0) + ns);
	return [...held].sort((a, b) => b[1] - a[1])
		.map(([row, ns]) => `Preempted by ${row.title} for ${duration(ns)}`);
}

function describeBatch(batches, i) {
	const { start, length, sinceSubmit, sinceQueued, active, error, timestamp, quality } =
		Object.fromEntries(Object.entries(batches).map(([key, all]) => [key, all[i]]));
	const flags = data.qualities.filter(([bit]) => quality & bit).map(([, name]) => name);
	const known = ns => ns < 0 ? "unknown" : duration(ns);
	const before = spanOfItem({ items: batches, i: i - 1 });
	const lines = [`Batch ${timestamp}`];

	if (quality & data.untimed) {
		lines.push(`Its GPU time is unknown. It was seen at ${traceTime(start)}.`);
	} else {
		if (quality & data.doubtful)
			lines.push("Doubtful: these times are a best effort");
		lines.push(`Started at ${traceTime(start)} \u00b1 ${duration(error)}`,
			`Start to end: ${duration(length)}`, `Active: ${known(active)}`,
			...describePreemptions(batches, i),
			`Queued to start: ${known(sinceQueued)}`,
			`Ring wait: ${known(sinceSubmit)}`);
	}
	if (i && !((quality | batches.quality[i - 1]) & data.untimed) &&
	    hasDetail({ from: before.from, to: start }))
		lines.push(`Since the batch before ended: ${duration(start - before.to)}`);
	return [...lines, `Quality: ${flags.join(", ") || "ok"}`];
}

const describeSpan = ({ from, to }) => `From ${traceTime(from)} for ${duration(to - from)}`;

function describeState(items, i) {
	const cpu = Math.floor(items.code[i] / STATES), span = spanOfItem({ items, i });
	const words = [`Running on CPU ${cpu}`, `Runnable: waiting for CPU ${cpu}`, "Asleep",
		"Asleep and not to be interrupted, as for storage"];
	// The edge of the detail cuts a state short.
	const isWhole = hasDetail({ from: span.from - 1000, to: span.to + 1000 });

	return [words[items.code[i] % STATES], describeSpan(span) + (isWhole ? "" : " or more")];
}

function describeMarker(items, i) {
	const span = spanOfItem({ items, i });
	const outer = [...itemsIn(items, span)].filter(j => j < i && items.depth[j] < items.depth[i] &&
		items.start[j] + items.length[j] >= span.to).reverse();

	return [data.markerNames[items.name[i]], describeSpan(span),
		...outer.map(j => `in ${data.markerNames[items.name[j]]}`)];
}

// A card, or an item of a lane
function describe({ card, lane, items, i }) {
	const how = items === lane?.batches ? describeBatch :
		items === lane.states ? describeState : describeMarker;

	return card ? card.text : [lane.title, ...how(items, i)].join("\n");
}

// The bands that cross all lanes
function describeBackdrop(near) {
	const loss = spanTouching(losses, near);
	const lines = faultCards.filter(card => overlaps(card.span, near)).map(card => card.text);

	if (loss >= 0) {
		lines.push(`Data was lost from ${traceTime(losses.from[loss])} ${
			losses.length[loss] > data.span ? "on" : `for ${duration(losses.length[loss])}`}:`);
		for (const [bit, what, cure] of data.holeCauses)
			if (losses.causes[loss] & bit)
				lines.push(`${what}. ${cure}.`);
	}
	if (spanTouching(epochs, near) >= 0)
		lines.push("The GPU's counter stepped here.");
	return lines.join("\n");
}

// By cause: what the thread or the context that suffered did, and what the holder did
const PARTS = {
	gpu_fault: ["was stopped", "faulted"],
	gpu_load: ["had more work"],
	low_clock: ["ran at a low clock"],
	thermal: ["ran under the cap"],
	preempted: ["waited for the GPU", "held the GPU"],
	gpu_wake: ["awaited the wake"],
	fence: ["awaited the fence", "held the fence"],
	cpu_busy: ["ran long"],
	cpu_slow: ["ran slowly"],
	cpu_starved: ["waited for a CPU", "held the CPU"],
	cpu_blocked: ["slept", "woke it"],
	compositor: ["was ready", "was late"],
	no_work: ["queued nothing"],
};

// The lanes that have a part in a card's causes, the main cause's first
function partsOf({ reasons, row }) {
	return reasons.flatMap(({ cause, span, thread, holderThread, holderRow }, i) => {
		const [suffered = "was late", held = "was waited for"] = PARTS[cause] ?? [];
		// The thread that a late compositor's cause names is the compositor's own.
		const [sufferer, holder] = cause === "compositor" ? [row, thread] :
			[thread ?? row, holderThread];

		return [[sufferer !== holderRow && sufferer, suffered], [holder, held], [holderRow, held]]
			.filter(([lane]) => lane && span)
			.map(([lane, did]) => ({ lane, did, span, isMain: !i }));
	});
}
