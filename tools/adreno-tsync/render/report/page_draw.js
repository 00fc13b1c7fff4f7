// SPDX-License-Identifier: GPL-2.0
// Draws the timeline's axis, its backdrop and the clock. Others change the view and the marks, and
// call redraw().

const AXIS = 26, THIN_ROW = 18, FREQUENCY_ROW = 40, CLOCK_PLOT = 150;
const view = { from: 0, to: 0 };
// The card that is shown and its shading, the span being measured, the chosen item, the one that
// is measured from, and the only cause whose hitches count
const marks = { card: null, frame: null, measured: null, chosen: null, anchor: null, cause: "" };
let width = 0, gutter = 0, colors = {}, redrawPending = false, framesStale = true, printing = false;

const passes = card => card.kind !== "hitch" || !marks.cause || card.reasons[0].cause === marks.cause;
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

// Cut short to fit, and left out if next to nothing would
function fillText(pen, text, x, y, room) {
	const letters = [...text.slice(0, Math.max(room, 0) / 3)];

	while (letters.length > 3 && pen.measureText(letters.join("")).width > room)
		letters.splice(-2, 2, "\u2026");
	if (letters.join("") === text ? pen.measureText(text).width <= room : letters.length > 3)
		pen.fillText(letters.join(""), x, y);
}

const fillLabel = (pen, text, y) => fillText(pen, text, 4, y, gutter - 8);

// Ticks fall on round values of the trace's own clock.
function ticks() {
	const step = roundStep(nsPerPixel() * Math.min(120, (width - gutter) / 8)), times = [];
	const phase = data.origin % step;
	const first = Math.ceil((view.from + phase) / step) * step - phase;

	for (let i = 0; i <= (view.to - first) / step; i++)
		times.push(first + i * step);
	return { times, digits: Math.max(0, 9 - Math.floor(Math.log10(step))) };
}

// The bars that say what the sentence says: one for each cause, and one for the missed refreshes
function barsOf(card) {
	if (card?.kind !== "hitch")
		return [];
	return [
		...card.reasons.map(({ cause, span }, i) =>
			({ label: cause, span, color: colors.cause, alpha: i ? 0.45 : 1 })),
		{ label: `${card.missed} missed`, span: card.span, color: colors.bad, alpha: 1 },
	].filter(({ span }) => span);
}

function drawAxis() {
	const bars = barsOf(marks.card), { times, digits } = ticks();
	const pen = prepare(byId("axis"), AXIS + bars.length * THIN_ROW);
	let free = gutter - 8;

	pen.fillStyle = colors.faint;
	fillLabel(pen, data.clock, 9);
	for (const time of times) {
		const label = traceTime(time, digits), half = pen.measureText(label).width / 2;
		// A label that the edge cut would read as another number.
		const fits = xOf(time) - half >= free && xOf(time) + half <= width;

		pen.fillRect(xOf(time), AXIS - (fits ? 9 : 3), 1, fits ? 9 : 3);
		if (fits) {
			pen.fillText(label, xOf(time) - half, 9);
			free = xOf(time) + half + 10;
		}
	}
	bars.forEach(({ label, span, color, alpha }, i) => {
		const top = AXIS + i * THIN_ROW;

		pen.fillStyle = colors.ink;
		fillLabel(pen, label, top + THIN_ROW / 2);
		pen.fillStyle = color;
		pen.globalAlpha = alpha;
		fillSpan(pen, span.from, span.to, top + 4, THIN_ROW - 8, 3);
		pen.globalAlpha = 1;
	});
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
	pen.fillStyle = colors.tint;
	fillSpan(pen, view.from, view.to, 0, height);
	forSpans(detail.from, detail.length, (from, to) =>
		pen.clearRect(clampX(xOf(from)), 0, clampX(xOf(to)) - clampX(xOf(from)) + 1, height));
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
	for (const [span, color, alpha] of [[marks.frame, colors.cause, 0.25],
		[marks.measured, colors.ink, 0.15]]) {
		pen.fillStyle = color;
		pen.globalAlpha = alpha;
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
		const y = Math.round(top + FREQUENCY_ROW - 4 - value[i] / most * (FREQUENCY_ROW - 8));

		if (!value[i] || (right <= drawnTo + 1 && value[i] === value[i - 1]))
			continue;
		drawnTo = right;
		pen.fillRect(left, y, Math.max(right - left, 1), 2);
		if (labelled && right - left > 64)
			pen.fillText(`${Math.round(value[i] / 1e6)} MHz`, left + 4,
				y + (y < top + FREQUENCY_ROW / 2 ? 10 : -7));
	}
}

function drawSystem() {
	const top = vsync.time.length ? THIN_ROW : 0;
	const most = Math.max(longest(frequency.value), longest(cap.value));
	const height = top + (most ? FREQUENCY_ROW : 0), pen = prepare(byId("system"), height);
	const first = firstAtOrAfter(vsync.time, view.from), last = firstAtOrAfter(vsync.time, view.to);
	const legible = last - first <= (width - gutter) / 3;

	drawBackdrop(pen, height);
	pen.fillStyle = colors.faint;
	if (top)
		fillLabel(pen, legible ? "Vsync" : "Vsync (zoom in)", THIN_ROW / 2);
	for (let i = first; legible && i < last; i++)
		fillSpan(pen, vsync.time[i], vsync.time[i], 3, THIN_ROW - 6);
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
	const bounds = extremes(rows.flatMap(row => [row.batches, row.loads]).map(
		({ start, error, quality }) => ({ times: start, values: error, quality })));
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

	for (const name of ["paper", "ink", "faint", "rule", "tint", "warn", "bad", "epoch", "cause",
		"app", "dependency", "queued", "dispatch", "ring", "active", "preempted", "latency"])
		colors[name] = style.getPropertyValue(`--${name}`);
	width = byId("timeline").clientWidth;
	gutter = Math.min(210, Math.round(width / 3));
	drawAxis();
	drawSystem();
	drawLanes();
	if (framesStale && byId("whose").length)
		drawFrames();
	if (byId("clock"))
		drawClock();
	byId("range").textContent = `${traceTime(view.from)} to ${traceTime(view.to)}`;
	redrawPending = framesStale = false;
	updateTexts();
}

function redraw() {
	if (!redrawPending)
		requestAnimationFrame(() => redrawPending && draw());
	redrawPending = true;
}

// The frame plot is slow to draw, and does not move with the view.
function redrawAll() {
	framesStale = true;
	redraw();
}
