// SPDX-License-Identifier: GPL-2.0
// Reads what plot_data.c wrote. Times are nanoseconds since the trace began. Names from the trace
// reach the page only through textContent and fillText.
"use strict";

const byId = id => document.getElementById(id);
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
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

const longest = column => column.reduce((a, b) => Math.max(a, b), 0);

// Items are things with a start and a length, in order. A wait or an active time of -1 is unknown.
function decodeBatches(series) {
	const items = decode(series, ["start", "length", "sinceSubmit", "sinceQueued", "active",
		"error", "timestamp", "quality", "concurrent"]);

	return { ...items, longest: longest(items.length) };
}

// Threads' times are whole microseconds of the trace's clock.
const fromMicroseconds = us => us * 1000 - data.origin % 1000;

// As in plot_threads.c
const [RUNNING, RUNNABLE, ASLEEP, IN_IO, UNKNOWN, STATES] = [0, 1, 2, 3, 4, 5];

function decodeStates(series) {
	const { time, code } = decode(series, ["time", "code"]);
	const known = (_, i) => code[i] % STATES !== UNKNOWN;
	const length = time.map((us, i) => (time[i + 1] - us) * 1000).filter(known);

	return { start: time.filter(known).map(fromMicroseconds), length, code: code.filter(known),
		longest: longest(length) };
}

function decodeMarkers(series) {
	const items = decode(series, ["start", "length", "name", "depth"]);
	const length = items.length.map(us => us * 1000);

	return { ...items, start: items.start.map(fromMicroseconds), length, longest: longest(length) };
}

// A lane is a context's row or a thread. Its tracks are the items that one can choose in it.
// Outside the detail, each of a row's loads stands for many batches.
const rows = data.contexts.map(context => {
	const batches = decodeBatches(context.batches);

	return {
		...context, batches, tracks: [batches], cards: [],
		title: `${context.process}, ${context.context}`,
		loads: decodeBatches(context.loads),
		frames: decode(context.frames, ["end", "time", "missed"]),
		slow: decode(context.slow, ["from", "length"]),
		longestWait: Math.max(longest(batches.sinceSubmit), longest(batches.sinceQueued)),
	};
});
const threads = data.threads.map(thread => {
	const states = decodeStates(thread.states), markers = decodeMarkers(thread.markers);

	return {
		...thread, states, markers, tracks: [states, markers],
		title: thread.thread ? `${thread.thread} (tid ${thread.tid})` : `thread ${thread.tid}`,
	};
}).sort((a, b) => b.markers.start.length - a.markers.start.length);
const threadsByTid = new Map(threads.map(thread => [thread.tid, thread]));
const vsync = decode(data.vsync, ["time"]);
const frequency = decode(data.frequency, ["time", "value"]);
const cap = decode(data.cap, ["time", "value"]);
const residuals = decode(data.residuals, ["time", "value"]);
const detail = decode(data.detail, ["from", "length"]);
const epochs = decode(data.epochs, ["from", "length"]);
const losses = decode(data.losses, ["from", "length", "causes"]);
const faults = decode(data.faults, ["from", "length"]);

const spanOf = ([from, to]) => ({ from, to });
const spanOfItem = ({ items, i }) => ({ from: items.start[i], to: items.start[i] + items.length[i] });
const overlaps = (a, b) => a.from <= b.to && b.from <= a.to;

// A card is anything that Show can go to: a hitch, a pause, a fault, a slow frame or a phase.
// Its span is when it was, its scene what to bring into view, and shaded what its sentence is of.
const cards = [...document.querySelectorAll("button.show, button.phase")].map((button, index) => {
	const isPhase = button.classList.contains("phase");
	const element = isPhase ? button : button.parentElement, { row, from, to } = button.dataset;
	const { span = [Number(from), Number(to)], scene = span, reasons = [], tids = [], ...rest } =
		JSON.parse(element.dataset.card ?? "{}");

	return {
		...rest, index, button, element, tids, row: rows[row],
		kind: isPhase ? "phase" : element.classList[1] ?? "frame",
		text: isPhase ? button.title : element.querySelector("p").textContent,
		span: spanOf(span), scene: spanOf(scene),
		shaded: isPhase ? null : { from: Number(from), to: Number(to) },
		reasons: reasons.map(([cause, times, tid, holderTid, holderRow]) => ({
			cause, span: times[1] ? spanOf(times) : null, thread: threadsByTid.get(tid),
			holderThread: threadsByTid.get(holderTid), holderRow: rows[holderRow],
		})),
	};
});
const hitches = cards.filter(card => card.kind === "hitch");
const faultCards = cards.filter(card => card.kind === "fault");

// A hitch can lie within steady slowness or another window's pause, and is the one to find first.
for (const card of [...hitches.filter(({ parts }) => !parts), ...hitches.filter(({ parts }) => parts),
	...cards.filter(({ kind }) => kind === "pause")])
	card.row.cards.push(card);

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

// The indices of the items that overlap a span
function* itemsIn({ start, length, longest }, { from, to }) {
	for (let i = firstAtOrAfter(start, from - longest); start[i] <= to; i++)
		if (start[i] + length[i] >= from)
			yield i;
}

// Of spans that do not overlap, the index of one that touches this, or -1
function spanTouching({ from, length }, span) {
	const i = firstAtOrAfter(from, span.to) - 1;

	return from[i] + length[i] >= span.from ? i : -1;
}

function hasDetail(span) {
	const i = spanTouching(detail, span);

	return i >= 0 && detail.from[i] <= span.from && detail.from[i] + detail.length[i] >= span.to;
}

// Less than this between a batch's length and its active time is only the cost of starting it.
const LEAST_PREEMPTION = 10000;

// KGSL says how long a batch was preempted for. The batches that started inside it say when.
function* preemptionsOf(items, i) {
	const { from, to } = spanOfItem({ items, i });

	if (items.quality[i] & data.doubtful || items.concurrent[i] ||
	    items.length[i] - items.active[i] <= LEAST_PREEMPTION)
		return;
	for (const row of rows) {
		const { start, length, active, quality, concurrent } = row.batches;

		for (let j = firstAtOrAfter(start, from + 1); start[j] < to; j++) {
			const until = Math.min(start[j] + length[j], to);
			const ns = Math.min(active[j], until - start[j]);

			if (!(quality[j] & (data.doubtful | data.untimed)) && !concurrent[j])
				yield { row, from: start[j], to: until, ns };
		}
	}
}
