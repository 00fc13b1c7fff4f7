// SPDX-License-Identifier: GPL-2.0
// Draws the timeline and the clock plot from what plot_data.c wrote. Times are nanoseconds since
// the trace began. Names from the trace reach the page only through textContent and fillText.
"use strict";

const ROW = 40, MAX_ROWS = 12, AXIS = 24, CLOCK_PLOT = 150, NARROWEST_VIEW = 2000;
const LOAD_COLUMN = 3, LEAST_PREEMPTION = 10000;
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const view = { from: 0, to: 0 };
let width = 0, gutter = 0, colors = {}, redrawPending = false;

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
		...context, batches, late: decode(context.late, ["begin", "length"]),
		longestRun: longest(batches.length),
		longestWait: Math.max(longest(batches.sinceSubmit), longest(batches.sinceQueued)),
	};
});
const residuals = decode(data.residuals, ["time", "value"]);
const epochs = decode(data.epochs, ["from", "length"]);
const losses = decode(data.losses, ["from", "length"]);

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

const nsPerPixel = () => (view.to - view.from) / (width - gutter);
const xOf = time => gutter + (time - view.from) / nsPerPixel();
const timeAt = x => view.from + (x - gutter) * nsPerPixel();
const clampX = x => Math.min(Math.max(x, gutter), width);
const traceTime = (time, digits = 6) => ((data.origin + time) / 1e9).toFixed(digits) + " s";

function duration(ns) {
	const [scale, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "\u00b5s"]]
		.find(([size]) => Math.abs(ns) >= size) || [1, "ns"];

	return `${Number((ns / scale).toPrecision(4))} ${unit}`;
}

function roundStep(least) {
	const power = 10 ** Math.floor(Math.log10(least));

	return power * [1, 2, 5, 10].find(factor => power * factor >= least);
}

function prepare(canvas, height) {
	const pen = canvas.getContext("2d");

	canvas.style.height = `${height}px`;
	canvas.width = canvas.clientWidth * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "12px system-ui, sans-serif";
	pen.textBaseline = "middle";
	return pen;
}

function fillSpan(pen, from, to, top, height, narrowest = 1) {
	const left = clampX(xOf(from)), right = clampX(xOf(to));

	if (to >= view.from && from <= view.to)
		pen.fillRect(left, top, Math.max(right - left, narrowest), height);
}

function fillLabel(pen, text, y) {
	const letters = [...text];

	while (letters.length > 2 && pen.measureText(letters.join("")).width > gutter - 12)
		letters.splice(-2, 2, "\u2026");
	pen.fillText(letters.join(""), 0, y);
}

function hatching(pen) {
	const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
	const tilePen = tile.getContext("2d");

	tilePen.fillStyle = colors.warn;
	for (let i = 0; i < 6; i++) {
		tilePen.fillRect(i, 5 - i, 1, 1);
		tilePen.fillRect((i + 1) % 6, 5 - i, 1, 1);
	}
	return pen.createPattern(tile, "repeat");
}

// Ticks fall on round values of the trace's own clock.
function ticks() {
	const step = roundStep(nsPerPixel() * 120), times = [];
	const phase = data.origin % step;
	const first = Math.ceil((view.from + phase) / step) * step - phase;

	for (let i = 0; i <= (view.to - first) / step; i++)
		times.push(first + i * step);
	return { times, digits: Math.max(0, 9 - Math.floor(Math.log10(step))) };
}

function drawAxis() {
	const pen = prepare(byId("axis"), AXIS), { times, digits } = ticks();

	pen.fillStyle = colors.faint;
	fillLabel(pen, data.clock, AXIS / 2);
	for (const time of times) {
		pen.fillRect(xOf(time), AXIS - 14, 1, 14);
		pen.fillText(traceTime(time, digits), xOf(time) + 4, AXIS / 2);
	}
}

// Calls draw() for the visible spans, joining those that would share a pixel.
function forSpans(starts, lengths, draw) {
	const pixel = nsPerPixel();
	let from = 0, to = -Infinity;

	for (let i = 0; i < starts.length && starts[i] <= view.to; i++) {
		if (starts[i] > to + pixel) {
			if (to >= view.from)
				draw(from, to);
			from = starts[i];
		}
		to = Math.max(to, starts[i] + lengths[i]);
	}
	if (to >= view.from)
		draw(from, to);
}

function drawBackdrop(pen, height) {
	pen.fillStyle = colors.rule;
	for (const time of ticks().times)
		fillSpan(pen, time, time, 0, height);
	pen.fillStyle = colors.faint;
	pen.globalAlpha = 0.3;
	forSpans(losses.from, losses.length, (from, to) => fillSpan(pen, from, to, 0, height));
	pen.fillStyle = colors.epoch;
	pen.globalAlpha = 0.6;
	forSpans(epochs.from, epochs.length, (from, to) => fillSpan(pen, from, to, 0, height));
	pen.globalAlpha = 1;
}

function drawWaits(pen, batches, i, top) {
	const start = batches.start[i], submit = start - Math.max(batches.sinceSubmit[i], 0);

	if (batches.sinceQueued[i] > 0) {
		pen.fillStyle = colors.queued;
		fillSpan(pen, start - batches.sinceQueued[i], submit, top + 31, 2);
	}
	if (batches.sinceSubmit[i] > 0) {
		pen.fillStyle = colors.ring;
		fillSpan(pen, submit, start, top + 34, 2);
	}
}

// A column's height is the share of its time that the context ran for.
function drawLoad(pen, batches, first, last, top) {
	const column = nsPerPixel() * LOAD_COLUMN;
	const columns = Math.ceil((width - gutter) / LOAD_COLUMN);
	const load = new Float64Array(columns), suspect = new Uint8Array(columns);

	for (let i = first; i < last; i++) {
		const left = (batches.start[i] - view.from) / column;
		const right = left + batches.length[i] / column;
		const share = batches.active[i] > 0 ? batches.active[i] / batches.length[i] : 1;

		for (let x = Math.max(Math.floor(left), 0); x <= right && x < columns; x++) {
			if (batches.quality[i] & data.doubtful)
				suspect[x] = 1;
			else
				load[x] += share * (Math.min(right, x + 1) - Math.max(left, x));
		}
	}
	for (let x = 0; x < columns; x++) {
		const height = load[x] && Math.max(Math.min(load[x], 1) * 20, 1);

		pen.fillStyle = colors.active;
		pen.fillRect(gutter + x * LOAD_COLUMN, top + 29 - height, LOAD_COLUMN, height);
		pen.fillStyle = colors.warn;
		pen.fillRect(gutter + x * LOAD_COLUMN, top + 31, LOAD_COLUMN, suspect[x] * 5);
	}
}

// KGSL says how long a batch was preempted for. The batches that started inside it say when.
function drawPreemptions(pen, start, end, top) {
	pen.fillStyle = colors.preempted;
	for (const { batches } of rows) {
		const last = firstAtOrAfter(batches.start, end);

		for (let i = firstAtOrAfter(batches.start, start + 1); i < last; i++) {
			const until = Math.min(batches.start[i] + batches.length[i], end);

			if (!(batches.quality[i] & data.doubtful) && !batches.concurrent[i])
				fillSpan(pen, batches.start[i], until, top, 20);
		}
	}
}

function drawBatches(pen, batches, first, last, top, hatch) {
	for (let i = first; i < last; i++) {
		const start = batches.start[i], end = start + batches.length[i];
		const left = clampX(xOf(start)), room = clampX(xOf(end)) - left;
		const doubtful = batches.quality[i] & data.doubtful;
		const preempted = batches.length[i] - batches.active[i];

		if (batches.quality[i] & data.untimed) {
			pen.fillStyle = colors.warn;
			if (start >= view.from)
				pen.fillText("?", xOf(start) - 3, top + 20);
			continue;
		}
		drawWaits(pen, batches, i, top);
		pen.fillStyle = doubtful ? hatch : colors.active;
		fillSpan(pen, start, room > 3 ? end - nsPerPixel() : end, top + 9, 20);
		if (!doubtful && room > 3 && preempted > LEAST_PREEMPTION)
			drawPreemptions(pen, start, end, top + 9);
		pen.fillStyle = doubtful ? colors.ink : colors.paper;
		if (room > 40 && room > pen.measureText(batches.timestamp[i]).width + 8)
			pen.fillText(batches.timestamp[i], left + 4, top + 20);
	}
}

// One way of drawing for all rows, or a light load beside a heavy one would look the heavier.
function crowded() {
	return rows.some(({ batches: { start } }) =>
		firstAtOrAfter(start, view.to) - firstAtOrAfter(start, view.from) > width / 4);
}

function drawRow(pen, row, top, hatch, asLoad) {
	const { batches, late } = row;
	const first = firstAtOrAfter(batches.start, view.from - row.longestRun);
	const last = firstAtOrAfter(batches.start, view.to + row.longestWait);

	pen.fillStyle = colors.ink;
	fillLabel(pen, row.process, top + 13);
	pen.fillStyle = colors.faint;
	fillLabel(pen, row.context, top + 28);
	pen.fillStyle = colors.rule;
	pen.fillRect(0, top + ROW - 1, width, 1);
	pen.fillStyle = colors.bad;
	forSpans(late.begin, late.length, (from, to) => fillSpan(pen, from, to, top + 3, 4, 3));
	if (asLoad)
		drawLoad(pen, batches, first, last, top);
	else
		drawBatches(pen, batches, first, last, top, hatch);
}

// The canvas holds only the rows that are scrolled into view.
function drawRows() {
	const height = Math.min(rows.length, MAX_ROWS) * ROW, scroll = byId("rows").scrollTop;
	const pen = prepare(byId("timeline"), height), hatch = hatching(pen), asLoad = crowded();

	drawBackdrop(pen, height);
	for (let i = Math.floor(scroll / ROW); i < rows.length && i * ROW < scroll + height; i++)
		drawRow(pen, rows[i], i * ROW - scroll, hatch, asLoad);
}

// The least and the greatest value in each column of pixels
function extremes(series) {
	const pixel = nsPerPixel(), columns = Math.ceil(width - gutter) + 1;
	const low = new Float64Array(columns).fill(Infinity);
	const high = new Float64Array(columns).fill(-Infinity);

	for (const { times, values, quality } of series) {
		for (let i = firstAtOrAfter(times, view.from); i < times.length; i++) {
			const x = Math.floor((times[i] - view.from) / pixel);

			if (times[i] > view.to)
				break;
			if (quality && quality[i] & data.untimed)
				continue;
			low[x] = Math.min(low[x], values[i]);
			high[x] = Math.max(high[x], values[i]);
		}
	}
	return { low, high };
}

// The scale is linear near 0 and logarithmic beyond, as values run from 10 ns to milliseconds.
function drawClock() {
	const pen = prepare(byId("clock"), CLOCK_PLOT), warp = ns => Math.asinh(ns / 200);
	const samples = extremes([{ times: residuals.time, values: residuals.value }]);
	const bounds = extremes(rows.map(({ batches }) =>
		({ times: batches.start, values: batches.error, quality: batches.quality })));
	const least = warp(Math.min(0, ...samples.low));
	const most = warp(Math.max(1e4, ...samples.high, ...bounds.high));
	const yOf = ns => CLOCK_PLOT - 10 - (warp(ns) - least) / (most - least) * (CLOCK_PLOT - 20);
	const levels = [1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9].flatMap(ns => [ns, -ns]);
	const labelled = [];

	drawBackdrop(pen, CLOCK_PLOT);
	pen.textAlign = "right";
	for (const ns of [0, ...levels]) {
		if (warp(ns) < least || warp(ns) > most ||
		    labelled.some(y => Math.abs(y - yOf(ns)) < 14))
			continue;
		labelled.push(yOf(ns));
		pen.fillStyle = ns ? colors.rule : colors.faint;
		pen.fillRect(gutter, Math.round(yOf(ns)), width - gutter, 1);
		pen.fillStyle = colors.faint;
		pen.fillText(ns ? duration(ns) : "0", gutter - 8, yOf(ns));
	}
	samples.low.forEach((low, x) => {
		if (bounds.high[x] >= 0) {
			pen.fillStyle = colors.ring;
			pen.fillRect(gutter + x - 1, yOf(bounds.high[x]) - 1, 3, 2);
		}
		if (low < Infinity) {
			pen.fillStyle = colors.dispatch;
			pen.fillRect(gutter + x - 1, yOf(low) - 1, 3, 3);
			pen.fillRect(gutter + x - 1, yOf(samples.high[x]) - 1, 3, 3);
			pen.globalAlpha = 0.3;
			pen.fillRect(gutter + x, yOf(low), 1, yOf(samples.high[x]) - yOf(low));
			pen.globalAlpha = 1;
		}
	});
}

function draw() {
	const style = getComputedStyle(document.documentElement);

	for (const name of ["paper", "ink", "faint", "rule", "warn", "bad", "epoch", "queued",
		"dispatch", "ring", "active", "preempted"])
		colors[name] = style.getPropertyValue(`--${name}`);
	width = byId("timeline").clientWidth;
	gutter = Math.min(210, Math.round(width / 3));
	drawAxis();
	drawRows();
	drawClock();
	byId("range").textContent = `${traceTime(view.from)} to ${traceTime(view.to)}`;
	redrawPending = false;
}

function redraw() {
	if (!redrawPending)
		requestAnimationFrame(draw);
	redrawPending = true;
}

function show(from, to) {
	const all = Math.max(data.span, NARROWEST_VIEW);
	const length = Math.min(Math.max(to - from, NARROWEST_VIEW), all);

	view.from = Math.min(Math.max((from + to - length) / 2, 0), all - length);
	view.to = view.from + length;
	redraw();
}

function zoom(factor, centre = (view.from + view.to) / 2) {
	show(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);
}

function pan(pixels) {
	show(view.from + pixels * nsPerPixel(), view.to + pixels * nsPerPixel());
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
	return [...lines, `Quality: ${flags.join(", ") || "ok"}`].join("\n");
}

function batchNear({ start, length }, time) {
	const next = firstAtOrAfter(start, time);
	const distance = i => Math.max(start[i] - time, time - start[i] - length[i], 0);

	return [next - 1, next].filter(i => distance(i) < 4 * nsPerPixel())
		.sort((a, b) => distance(a) - distance(b))[0];
}

function showTip(event) {
	const row = rows[Math.floor((event.offsetY + byId("rows").scrollTop) / ROW)];
	const i = row && event.offsetX >= gutter ?
		batchNear(row.batches, timeAt(event.offsetX)) : undefined;
	const tip = byId("tip");

	tip.hidden = i === undefined;
	if (tip.hidden)
		return;
	tip.textContent = describeBatch(row, i);
	tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
	tip.style.top = `${Math.min(event.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

function listenTo(canvas) {
	let dragX = 0;

	canvas.onpointerdown = event => {
		canvas.setPointerCapture(event.pointerId);
		dragX = event.clientX;
	};
	canvas.addEventListener("pointermove", event => {
		if (canvas.hasPointerCapture(event.pointerId))
			pan(dragX - event.clientX);
		dragX = event.clientX;
	});
	canvas.ondblclick = event => zoom(0.25, timeAt(clampX(event.offsetX)));
	canvas.addEventListener("wheel", event => {
		if (!event.ctrlKey && !event.metaKey)
			return;
		event.preventDefault();
		zoom(2 ** Math.max(-1, Math.min(event.deltaY / 100, 1)),
			timeAt(clampX(event.offsetX)));
	}, { passive: false });
}

function showFrame({ row, from, to }) {
	const margin = (to - from) / 2;

	byId("rows").scrollTop = (row - MAX_ROWS / 2) * ROW;
	byId("plots").scrollIntoView();
	show(from - margin, Number(to) + margin);
}

const keys = { w: () => zoom(0.7), s: () => zoom(1 / 0.7), a: () => pan(-80), d: () => pan(80) };

document.onkeydown = event => {
	if (!event.ctrlKey && !event.metaKey && !event.altKey)
		keys[event.key]?.();
};
document.querySelectorAll("#plots canvas").forEach(listenTo);
for (const button of document.querySelectorAll(".frame button"))
	button.onclick = () => showFrame(button.dataset);
byId("zoom-in").onclick = () => zoom(0.5);
byId("zoom-out").onclick = () => zoom(2);
byId("zoom-all").onclick = () => show(0, data.span);
byId("timeline").onpointermove = showTip;
byId("timeline").onpointerleave = () => { byId("tip").hidden = true; };
byId("rows").onscroll = redraw;
byId("rows").style.height = `${Math.min(rows.length, MAX_ROWS) * ROW}px`;
byId("rows").firstElementChild.style.height = `${rows.length * ROW}px`;
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
window.onresize = redraw;
show(0, data.span);
