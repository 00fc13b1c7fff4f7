// SPDX-License-Identifier: GPL-2.0
// The plot of frame times. It always spans all that was selected, whatever the timeline shows.

const FRAME_PLOT = 170, FRAME_GUTTER = 56;
// A bar this many times as tall as the usual frame is labelled with its time, if there is room.
const STANDS_OUT = 1.5;
// The index of the frame that the keys are on, or -1
let frameCursor = -1;

const plottedRow = () => rows[byId("whose").value];
const nsPerFramePixel = () =>
	(data.selected[1] - data.selected[0] || 1) / (byId("frames").clientWidth - FRAME_GUTTER - 4);
const frameX = time => FRAME_GUTTER + (time - data.selected[0]) / nsPerFramePixel();
const spanOfFrame = ({ end, time }, i) => ({ from: end[i] - time[i], to: end[i] });

// The hitch that the frame ended, or the pause that it did
function cardOfFrame(row, i) {
	const { end, missed, time } = row.frames, middle = end[i] - time[i] / 2;

	return row.cards.find(({ kind, parts, span, end: ended }) => kind === "pause" ?
		span.from < middle && middle < span.to && span.to - span.from < 2 * time[i] :
		missed[i] && (ended === end[i] || (parts && ended < end[i] && end[i] <= span.to)));
}

// A bar is as wide as its frame is long, so a freeze is a block. Each column has its tallest.
function frameColumns(row) {
	const { end, time, missed } = row.frames, scale = nsPerFramePixel(), start = data.selected[0];
	const columns = [new Map(), new Map()];

	end.forEach((at, i) => {
		const late = missed[i] && (!marks.cause || passes(cardOfFrame(row, i) ?? {}));
		const tallest = columns[late ? 1 : 0], right = Math.round((at - start) / scale);
		const left = Math.min(Math.round((at - time[i] - start) / scale), right - (late ? 3 : 1));

		for (let x = FRAME_GUTTER + Math.max(left, 0); x < FRAME_GUTTER + right; x++)
			tallest.set(x, Math.max(tallest.get(x) ?? 0, time[i]));
	});
	return columns;
}

function drawFrameLabels(pen, { frames, usual }, yOf) {
	const { end, time } = frames, right = byId("frames").clientWidth, taken = [];
	const tall = [...time.keys()].filter(i => time[i] > STANDS_OUT * usual);

	pen.fillStyle = colors.ink;
	for (const i of tall.sort((a, b) => time[b] - time[a]).slice(0, right / 4)) {
		const label = duration(Number(time[i].toPrecision(3))), size = pen.measureText(label).width;
		const centred = frameX(end[i] - time[i] / 2) - size / 2;
		const x = Math.min(Math.max(centred, FRAME_GUTTER), right - size);
		const isFree = !taken.some(([from, to]) => from < x + size + 4 && x - 4 < to);

		if (isFree)
			pen.fillText(label, x, yOf(time[i]) - 7);
		// A taller bar would cross a lower one's label.
		taken.push(isFree ? [x, x + size] : [frameX(end[i] - time[i]), frameX(end[i])]);
	}
}

// The scale is logarithmic above the usual frame, or a freeze would flatten all else.
function drawFrames() {
	const row = plottedRow(), canvas = byId("frames"), pen = prepare(canvas, FRAME_PLOT);
	const bottom = FRAME_PLOT - 26, most = Math.max(longest(row.frames.time), 2 * row.usual);
	const warp = ns => Math.asinh(ns / row.usual);
	const yOf = ns => bottom - warp(ns) / warp(most) * (bottom - 16);
	const [healthy, late] = frameColumns(row);
	const fillAcross = ({ from, to }, top, height) => {
		const left = Math.max(frameX(from), FRAME_GUTTER);

		pen.fillRect(left, top, Math.max(frameX(to) - left, 3), height);
	};

	pen.textAlign = "right";
	for (let ns = 0, free = Infinity; ns <= most; ns = roundStep(ns ? 1.5 * ns : row.usual / 2)) {
		if (yOf(ns) > free)
			continue;
		free = yOf(ns) - 16;
		pen.fillStyle = colors.rule;
		pen.fillRect(FRAME_GUTTER, Math.round(yOf(ns)), canvas.clientWidth, 1);
		pen.fillStyle = colors.faint;
		pen.fillText(ns ? duration(ns) : "0", FRAME_GUTTER - 6, yOf(ns));
	}
	pen.fillText(traceTime(data.selected[1], 3), frameX(data.selected[1]), bottom + 18);
	pen.textAlign = "left";
	pen.fillText(traceTime(data.selected[0], 3), FRAME_GUTTER, bottom + 18);
	// Hundreds of hitches would hide that the other frames are healthy.
	for (const [tallest, color, limit] of [[healthy, colors.active, most], [late, colors.bad, most],
		[healthy, colors.active, row.usual]]) {
		pen.fillStyle = color;
		tallest.forEach((ns, x) => pen.fillRect(x, bottom, 1, yOf(Math.min(ns, limit)) - bottom));
	}
	for (const { kind, span } of row.cards.filter(passes).reverse()) {
		pen.fillStyle = kind === "hitch" ? colors.bad : colors.app;
		fillAcross(span, bottom + 3, 5);
	}
	drawFrameLabels(pen, row, yOf);
	if (frameCursor >= 0) {
		pen.globalAlpha = 0.35;
		fillAcross(spanOfFrame(row.frames, frameCursor), 0, bottom);
	}
}

// A frame with its card if it has one; or a card with no frame, or null
function frameAt(x) {
	const row = plottedRow(), { end, time } = row.frames, scale = nsPerFramePixel();
	const at = data.selected[0] + (x - FRAME_GUTTER) * scale;
	const near = { from: at - NEAR_PIXELS * scale, to: at + NEAR_PIXELS * scale };
	// Where frames are too thin to aim at, the longest near by is the one that the plot shows.
	const isHit = i => end[i] - time[i] <= at && at < end[i] && time[i] > NEAR_PIXELS * scale;
	const [i] = [...end.keys()].filter(one => overlaps(spanOfFrame(row.frames, one), near))
		.sort((a, b) => isHit(b) - isHit(a) || time[b] - time[a]);
	const card = row.cards.find(one => !one.parts && one.span.from <= at && at <= one.span.to);

	if (x < FRAME_GUTTER - NEAR_PIXELS || (i === undefined && !card))
		return null;
	return i === undefined || (card && !isHit(i)) ? { card } : { i, card: cardOfFrame(row, i) };
}

function describeFrame({ i, card }) {
	const { end, time } = plottedRow().frames;

	return [i !== undefined && `A frame of ${duration(time[i])}, which ended at ${traceTime(end[i])}`,
		card?.text].filter(Boolean).join("\n");
}

function moveFrameCursor(step, onlyLate) {
	const row = plottedRow(), { end, missed } = row.frames;
	let i = frameCursor < 0 && step < 0 ? end.length - 1 : frameCursor + step;

	while (onlyLate && i in end && !(missed[i] && passes(cardOfFrame(row, i) ?? {})))
		i += step;
	if (i in end)
		setFrameCursor(i);
}

function setFrameCursor(i) {
	frameCursor = i;
	byId("frame-record").textContent = i < 0 ? "" :
		describeFrame({ i, card: cardOfFrame(plottedRow(), i) });
	redrawAll();
}

function listFramePlots() {
	const weight = row => row.cards.filter(card => card.kind === "hitch").length;
	const drawing = rows.filter(({ frames }) => frames.end.length);

	for (const row of drawing.sort((a, b) => weight(b) - weight(a)))
		byId("whose").add(new Option(row.title, rows.indexOf(row)));
	byId("frame-plot").hidden = !byId("whose").length;
}
