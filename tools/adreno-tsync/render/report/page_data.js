// SPDX-License-Identifier: GPL-2.0
// Reads what plot_data.c wrote. Times are nanoseconds since the trace began. Names from the trace
// reach the page only through textContent and fillText.
"use strict";

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

// A series is rows of zigzag varints, in base64. Its first column is a time, stored as steps.
function decode(series, names) {
	const bytes = atob(series.base64);
	const columns = names.map(() => new Float64Array(series.count));
	let at = 0;

	for (let row = 0; row < series.count; row++) {
		for (const column of columns) {
			let byte = bytes.charCodeAt(at++), value = (byte & 127) >> 1;
			const negative = byte & 1;

			for (let scale = 64; byte & 128; scale *= 128) {
				byte = bytes.charCodeAt(at++);
				value += (byte & 127) * scale;
			}
			column[row] = negative ? -value - 1 : value;
		}
		if (row)
			columns[0][row] += columns[0][row - 1];
	}
	return Object.fromEntries(names.map((name, i) => [name, columns[i]]));
}

// A wait or an active time of -1 is unknown.
const rows = data.contexts.map(context => {
	const batches = decode(context.batches, ["start", "length", "sinceSubmit", "sinceQueued",
		"active", "error", "timestamp", "quality", "concurrent"]);
	const longest = column => column.reduce((a, b) => Math.max(a, b), 0);

	return {
		...context, batches,
		frames: decode(context.frames, ["end", "time", "missed"]),
		hitches: decode(context.hitches, ["from", "length"]),
		slow: decode(context.slow, ["from", "length"]),
		longestRun: longest(batches.length),
		longestWait: Math.max(longest(batches.sinceSubmit), longest(batches.sinceQueued)),
	};
});
const threads = data.threads.map(thread =>
	({ ...thread, markers: decode(thread.markers, ["start", "length", "name"]) }));
const lanes = [...rows, ...threads];
const vsync = decode(data.vsync, ["time", "value"]);
const frequency = decode(data.frequency, ["time", "value"]);
const cap = decode(data.cap, ["time", "value"]);
const residuals = decode(data.residuals, ["time", "value"]);
const epochs = decode(data.epochs, ["from", "length"]);
const losses = decode(data.losses, ["from", "length"]);
const faults = decode(data.faults, ["from", "length"]);

function firstAtOrAfter(times, time) {
	let low = 0, high = times.length;

	while (low < high) {
		const middle = (low + high) >>> 1;

		if (times[middle] < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const traceTime = (time, digits = 6) => ((data.origin + time) / 1e9).toFixed(digits) + " s";

function duration(ns) {
	const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]]
		.find(([size]) => Math.abs(ns) >= size) || [1, "ns"];

	return `${Number((ns / scale).toPrecision(4))} ${unit}`;
}

function describeBatch(row, i) {
	const { start, length, sinceSubmit, sinceQueued, active, error, timestamp, quality } =
		Object.fromEntries(Object.entries(row.batches).map(([key, all]) => [key, all[i]]));
	const flags = data.qualities.filter(([bit]) => quality & bit).map(([, name]) => name);
	const known = ns => ns < 0 ? "unknown" : duration(ns);
	const lines = [`${row.process}, ${row.context}`, `Batch ${timestamp}`];

	if (quality & data.untimed) {
		lines.push(`Its GPU time is unknown. It was seen at ${traceTime(start)}.`);
	} else {
		if (quality & data.doubtful)
			lines.push("Doubtful: these times are a best effort");
		lines.push(`Started at ${traceTime(start)} \u00b1 ${duration(error)}`,
			`Start to end: ${duration(length)}`, `Active: ${known(active)}`,
			`Queued to start: ${known(sinceQueued)}`,
			`Ring wait: ${known(sinceSubmit)}`);
	}
	if (i && !((quality | row.batches.quality[i - 1]) & data.untimed))
		lines.push(`Since the batch before ended: ${
			duration(start - row.batches.start[i - 1] - row.batches.length[i - 1])}`);
	return [...lines, `Quality: ${flags.join(", ") || "ok"}`].join("\n");
}

function describeMarker({ thread, tid, markers }, i) {
	return [`${thread} (tid ${tid})`, data.markerNames[markers.name[i]],
		`Innermost from ${traceTime(markers.start[i])} for ${duration(markers.length[i])}`]
		.join("\n");
}

const itemsOf = lane => lane.batches || lane.markers;
const describe = ({ lane, i }) => (lanes[lane].batches ? describeBatch : describeMarker)(lanes[lane], i);
