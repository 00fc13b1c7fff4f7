// SPDX-License-Identifier: GPL-2.0
// Draws the plots. page_input.js changes the view and the marks, and calls redraw().

const ROW = 40, MAX_ROWS = 12, MAX_PRINTED_ROWS = 24, AXIS = 24, VSYNC_ROW = 18;
const FRAME_PLOT = 150, CLOCK_PLOT = 150, LOAD_COLUMN = 3, LEAST_PREEMPTION = 10000;
const view = { from: 0, to: 0 };
// The frame that Show went to, the span being measured, and the chosen batch or marker
const marks = { frame: null, measured: null, chosen: null };
let width = 0, gutter = 0, colors = {}, redrawPending = false, mostRows = MAX_ROWS;

const nsPerPixel = () => (view.to - view.from) / (width - gutter);
const xOf = time => gutter + (time - view.from) / nsPerPixel();
const timeAt = x => view.from + (x - gutter) * nsPerPixel();
const clampX = x => Math.min(Math.max(x, gutter), width);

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
		const label = traceTime(time, digits);

		pen.fillRect(xOf(time), AXIS - 14, 1, 14);
		// A label that the edge cut would read as another number.
		if (xOf(time) + 4 + pen.measureText(label).width <= width)
			pen.fillText(label, xOf(time) + 4, AXIS / 2);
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
	pen.fillStyle = colors.bad;
	forSpans(faults.from, faults.length, (from, to) => fillSpan(pen, from, to, 0, height, 3));
	pen.fillStyle = colors.epoch;
	pen.globalAlpha = 0.6;
	forSpans(epochs.from, epochs.length, (from, to) => fillSpan(pen, from, to, 0, height));
	pen.globalAlpha = 0.15;
	for (const [span, color] of [[marks.frame, colors.bad], [marks.measured, colors.ink]]) {
		pen.fillStyle = color;
		if (span)
			fillSpan(pen, Math.min(span.from, span.to), Math.max(span.from, span.to), 0, height);
	}
	pen.globalAlpha = 1;
}

// The name of each value stands where it begins, if there is room.
function drawSteps(pen, { time, value }, top, most, labelled) {
	let drawnTo = -Infinity;

	for (let i = Math.max(firstAtOrAfter(time, view.from) - 1, 0); time[i] <= view.to; i++) {
		const left = clampX(xOf(time[i])), right = clampX(xOf(time[i + 1] ?? Infinity));
		const y = Math.round(top + ROW - 4 - value[i] / most * (ROW - 8));

		if (!value[i] || (right <= drawnTo + 1 && value[i] === value[i - 1]))
			continue;
		drawnTo = right;
		pen.fillRect(left, y, Math.max(right - left, 1), 2);
		if (labelled && right - left > 64)
			pen.fillText(`${Math.round(value[i] / 1e6)} MHz`, left + 4,
				y + (y < top + ROW / 2 ? 10 : -7));
	}
}

function drawSystem() {
	const top = vsync.time.length ? VSYNC_ROW : 0;
	const most = [...frequency.value, ...cap.value].reduce((a, b) => Math.max(a, b), 0);
	const height = top + (most ? ROW : 0), pen = prepare(byId("system"), height);
	const first = firstAtOrAfter(vsync.time, view.from), last = firstAtOrAfter(vsync.time, view.to);

	drawBackdrop(pen, height);
	pen.fillStyle = colors.faint;
	if (top)
		fillLabel(pen, last - first > width / 3 ? "Vsync (zoom in)" : "Vsync", VSYNC_ROW / 2);
	for (let i = first; last - first <= width / 3 && i < last; i++)
		fillSpan(pen, vsync.time[i], vsync.time[i], 3, VSYNC_ROW - 6);
	if (!most)
		return;
	fillLabel(pen, "GPU frequency", top + 13);
	pen.fillStyle = colors.warn;
	if (cap.time.length)
		fillLabel(pen, "and its cap", top + 28);
	drawSteps(pen, cap, top - 2, most, !frequency.time.length);
	pen.fillStyle = colors.active;
	drawSteps(pen, frequency, top, most, true);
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

function drawContext(pen, row, top, hatch, asLoad) {
	const { batches, hitches, slow } = row;
	const first = firstAtOrAfter(batches.start, view.from - row.longestRun);
	const last = firstAtOrAfter(batches.start, view.to + row.longestWait);

	pen.fillStyle = colors.latency;
	forSpans(slow.from, slow.length, (from, to) => fillSpan(pen, from, to, top + 5, 3, 3));
	pen.fillStyle = colors.bad;
	forSpans(hitches.from, hitches.length, (from, to) => fillSpan(pen, from, to, top + 1, 4, 3));
	if (asLoad)
		drawLoad(pen, batches, first, last, top);
	else
		drawBatches(pen, batches, first, last, top, hatch);
}

function drawMarkers(pen, { start, length, name }, top) {
	let drawnTo = -Infinity;

	for (let i = Math.max(firstAtOrAfter(start, view.from) - 1, 0); start[i] <= view.to; i++) {
		const end = start[i] + length[i], left = clampX(xOf(start[i])), right = clampX(xOf(end));
		const label = data.markerNames[name[i]];

		if (right < drawnTo + 1)
			continue;
		drawnTo = right;
		pen.fillStyle = colors.dispatch;
		fillSpan(pen, start[i], right - left > 3 ? end - nsPerPixel() : end, top + 9, 20);
		pen.fillStyle = colors.paper;
		if (right - left > 30 && right - left > pen.measureText(label).width + 8)
			pen.fillText(label, left + 4, top + 20);
	}
}

function drawLane(pen, index, top, hatch, asLoad) {
	const lane = lanes[index];

	pen.fillStyle = colors.ink;
	fillLabel(pen, lane.process ?? `${lane.thread} (tid ${lane.tid})`, top + 13);
	pen.fillStyle = colors.faint;
	fillLabel(pen, lane.context ?? "markers", top + 28);
	pen.fillStyle = colors.rule;
	pen.fillRect(0, top + ROW - 1, width, 1);
	if (lane.batches)
		drawContext(pen, lane, top, hatch, asLoad);
	else
		drawMarkers(pen, lane.markers, top);
	if (marks.chosen?.lane === index) {
		const from = itemsOf(lane).start[marks.chosen.i];
		const to = from + itemsOf(lane).length[marks.chosen.i];

		pen.fillStyle = colors.ink;
		fillSpan(pen, from, to, top + 7, 2, 3);
		fillSpan(pen, from, to, top + 29, 2, 3);
	}
}

// The canvas holds only the rows that are scrolled into view.
function drawLanes() {
	const count = Math.min(lanes.length, mostRows), height = count * ROW;

	byId("rows").style.height = `${height}px`;
	byId("rows").firstElementChild.style.height = `${lanes.length * ROW}px`;

	const scroll = byId("rows").scrollTop, first = Math.round(scroll / ROW), left = data.threadsLeftOut;
	const pen = prepare(byId("timeline"), height), hatch = hatching(pen), asLoad = crowded();

	drawBackdrop(pen, height);
	for (let i = Math.floor(scroll / ROW); i < lanes.length && i * ROW < scroll + height; i++)
		drawLane(pen, i, i * ROW - scroll, hatch, asLoad);
	byId("more").textContent = (count < lanes.length ?
		`Rows ${first + 1} to ${first + count} of ${lanes.length}. Scroll for more. ` : "") +
		(left ? `The markers of ${left} more threads are too many for a page.` : "");
}

// The frame plot always spans all that was selected, whatever the timeline shows.
const frameX = time => 56 + (time - data.selected[0]) /
	(data.selected[1] - data.selected[0] || 1) * (byId("frames").clientWidth - 60);

function drawFrames() {
	const { end, time, missed } = rows[byId("whose").value].frames;
	const pen = prepare(byId("frames"), FRAME_PLOT), bottom = FRAME_PLOT - 20;
	const usual = time.slice().sort()[time.length >> 1];
	// A freeze would flatten all else, so the scale ends at five usual frames.
	const most = Math.min(time.reduce((a, b) => Math.max(a, b), 1.5 * usual), 5 * usual);
	const yOf = ns => bottom - Math.min(ns / most, 1) * (bottom - 14);
	const step = roundStep(most / 4), tallest = [new Map(), new Map()];

	pen.textAlign = "right";
	for (let ns = 0; ns <= most; ns += step) {
		pen.fillStyle = colors.rule;
		pen.fillRect(56, Math.round(yOf(ns)), byId("frames").clientWidth, 1);
		pen.fillStyle = colors.faint;
		pen.fillText(ns ? duration(ns) : "0", 50, yOf(ns));
	}
	pen.fillText(traceTime(data.selected[1], 3), frameX(data.selected[1]), bottom + 12);
	pen.textAlign = "left";
	pen.fillText(traceTime(data.selected[0], 3), frameX(data.selected[0]), bottom + 12);
	end.forEach((at, i) => {
		const bars = tallest[missed[i] ? 1 : 0], x = Math.round(frameX(at));

		bars.set(x, Math.max(bars.get(x) ?? 0, time[i]));
	});
	tallest.forEach((bars, late) => bars.forEach((ns, x) => {
		pen.fillStyle = late ? colors.bad : colors.active;
		pen.fillRect(x - late, yOf(ns), 1 + 2 * late, bottom - yOf(ns));
		if (ns > most)
			pen.fillText("\u25b2", x - 5, 7);
	}));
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
		"dispatch", "ring", "active", "preempted", "latency"])
		colors[name] = style.getPropertyValue(`--${name}`);
	width = byId("timeline").clientWidth;
	gutter = Math.min(210, Math.round(width / 3));
	drawAxis();
	drawSystem();
	drawLanes();
	if (byId("whose").length)
		drawFrames();
	if (byId("clock"))
		drawClock();
	byId("range").textContent = `${traceTime(view.from)} to ${traceTime(view.to)}`;
	redrawPending = false;
	updateTexts();
}

function redraw() {
	if (!redrawPending)
		requestAnimationFrame(draw);
	redrawPending = true;
}
