// SPDX-License-Identifier: GPL-2.0
// Draws a lane for each context and thread, and finds what is at a point in them.

const ROW = 40, LABEL_LINE = 15, HITCH_STRIP = 9, MARKERS_TOP = 16, MARKER_ROW = 14;
const LOAD_COLUMN = 3, NEAR_PIXELS = 4;
// The lanes' box is this many rows high at most: on a screen, with a hitch shown, and on paper.
const MAX_ROWS = 12, MAX_HITCH_ROWS = 18, MAX_PRINTED_ROWS = 20;
// Deeper markers are drawn over the last of these rows. A thread with a part in a hitch has more.
const MARKER_ROWS = 2, MOST_MARKER_ROWS = 16;
const STATE_COLORS = ["active", "ring", "app", "dependency"];
// In the order in which they are drawn. arrangeLanes() gives each a top and a height.
let lanes = [];

// A marker too short to be seen in the card's scene needs no row.
function markerRowsIn({ markers }, scene) {
	let count = 0;

	for (const i of itemsIn(markers, scene))
		if (markers.length[i] > (scene.to - scene.from) / 50)
			count = Math.max(count, markers.depth[i] + 1);
	return Math.min(count, MOST_MARKER_ROWS);
}

const hasItems = ({ tracks }) => tracks.some(items => items.start.length);

// Whoever has a part in the card comes first, then the app's threads that were awake for it.
function arrangeLanes(card) {
	const parts = card ? partsOf(card).map(({ lane }) => lane) : [];
	const makers = card?.tids.map(tid => threadsByTid.get(tid)).filter(hasItems) ?? [];
	const cast = card?.row ? [card.row, ...parts, ...makers] : [];
	const isBusy = lane => lane.tracks.some(items => [...itemsIn(items, card.scene)]
		.some(i => items !== lane.states || items.code[i] % STATES !== ASLEEP));
	const extras = card?.kind !== "hitch" ? [] :
		[...rows, ...threads.filter(({ pid }) => pid === card.row.pid)].filter(isBusy);
	let top = 0;

	lanes = [...new Set([...cast, ...extras, ...rows, ...threads.filter(hasItems)])];
	for (const lane of lanes) {
		lane.markerRows = !lane.markers ? 0 : Math.max(
			Math.min(longest(lane.markers.depth) + 1, MARKER_ROWS),
			cast.includes(lane) ? markerRowsIn(lane, card.scene) : 0);
		lane.top = top;
		lane.height = Math.max(MARKERS_TOP + lane.markerRows * MARKER_ROW + 3,
			ROW + (lane.batches && parts.includes(lane) ? LABEL_LINE : 0));
		top += lane.height;
	}
}

const markerRow = (lane, i) => Math.min(lane.markers.depth[i], lane.markerRows - 1);

// Its top and its height, within its lane
function placeOf({ lane, items, i }) {
	if (items === lane.markers)
		return [MARKERS_TOP + markerRow(lane, i) * MARKER_ROW, MARKER_ROW - 1];
	return items === lane.states ? [4, 10] : [9, 20];
}

// What is at that point of the canvas: a card, an item, or null
function thingAt(x, y) {
	const down = y + byId("rows").scrollTop;
	const lane = lanes.find(({ top, height }) => down < top + height);
	const time = timeAt(x), slack = NEAR_PIXELS * nsPerPixel();
	const near = { from: time - slack, to: time + slack };

	if (!lane || x < gutter)
		return null;

	const card = lane.cards?.find(one => passes(one) && overlaps(one.span, near));
	const inMarkers = lane.markers?.start.length && down - lane.top >= MARKERS_TOP;
	const items = lane.batches ?? (inMarkers ? lane.markers : lane.states);
	const distance = i => Math.max(items.start[i] - time, time - items.start[i] - items.length[i], 0);
	const row = Math.floor((down - lane.top - MARKERS_TOP) / MARKER_ROW);
	const [i] = [...itemsIn(items, near)].filter(one => !inMarkers || markerRow(lane, one) === row)
		.sort((a, b) => distance(a) - distance(b) || b - a);

	if (card && (i === undefined || down - lane.top < HITCH_STRIP))
		return { card };
	return i === undefined ? null : { lane, items, i };
}

function hatching(pen) {
	const tile = create("canvas", { width: 6, height: 6 });
	const tilePen = tile.getContext("2d");

	tilePen.fillStyle = colors.warn;
	for (let i = 0; i < 6; i++) {
		tilePen.fillRect(i, 5 - i, 1, 1);
		tilePen.fillRect((i + 1) % 6, 5 - i, 1, 1);
	}
	return pen.createPattern(tile, "repeat");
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

// A column's height is the share of its time that was spent running. shareOf() gives an item's.
function drawLoad(pen, tracks, shareOf, bottom, most) {
	const column = nsPerPixel() * LOAD_COLUMN;
	const load = new Float64Array(Math.ceil((width - gutter) / LOAD_COLUMN));

	for (const items of tracks) {
		for (const i of itemsIn(items, view)) {
			const left = (items.start[i] - view.from) / column, share = shareOf(items, i);
			const right = left + items.length[i] / column;

			for (let x = Math.max(Math.floor(left), 0); x < right && x < load.length; x++)
				load[x] += share * (Math.min(right, x + 1) - Math.max(left, x));
		}
	}
	pen.fillStyle = colors.active;
	load.forEach((share, x) => {
		const height = share && Math.max(Math.min(share, 1) * most, 1);

		pen.fillRect(gutter + x * LOAD_COLUMN, bottom - height, LOAD_COLUMN, height);
	});
}

function drawBatchLoad(pen, tracks, top) {
	drawLoad(pen, tracks, ({ quality, active, length }, i) =>
		quality[i] & data.doubtful || active[i] < 0 ? 0 : active[i] / length[i], top + 29, 20);
	pen.fillStyle = colors.warn;
	for (const { start, length, quality } of tracks)
		for (let i = firstAtOrAfter(start, view.from); start[i] <= view.to; i++)
			if (quality[i] & data.doubtful)
				fillSpan(pen, start[i], start[i] + length[i], top + 31, 5, LOAD_COLUMN);
}

function drawBatches(pen, { batches, longestWait }, top, hatch) {
	for (const i of itemsIn(batches, { from: view.from, to: view.to + longestWait })) {
		const start = batches.start[i], end = start + batches.length[i];
		const left = clampX(xOf(start)), room = clampX(xOf(end)) - left;
		const doubtful = batches.quality[i] & data.doubtful;

		if (batches.quality[i] & data.untimed) {
			pen.fillStyle = colors.warn;
			pen.fillText("?", xOf(start) - 3, top + 20);
			continue;
		}
		drawWaits(pen, batches, i, top);
		pen.fillStyle = doubtful ? hatch : colors.active;
		fillSpan(pen, start, room > 3 ? end - nsPerPixel() : end, top + 9, 20);
		pen.fillStyle = colors.preempted;
		for (const { from, to } of room > 3 ? preemptionsOf(batches, i) : [])
			fillSpan(pen, from, to, top + 9, 20);
		pen.fillStyle = doubtful ? colors.ink : colors.paper;
		if (room > 40 && room > pen.measureText(batches.timestamp[i]).width + 8)
			pen.fillText(batches.timestamp[i], left + 4, top + 20);
	}
}

const countInView = ({ start }) => firstAtOrAfter(start, view.to) - firstAtOrAfter(start, view.from);

function drawContext(pen, row, top, hatch, asLoad) {
	pen.fillStyle = colors.latency;
	forSpans(row.slow.from, row.slow.length, (from, to) => fillSpan(pen, from, to, top + 6, 2, 3));
	for (const { kind, span } of row.cards.filter(passes).reverse()) {
		pen.fillStyle = kind === "hitch" ? colors.bad : colors.app;
		fillSpan(pen, span.from, span.to, top + 1, 5, 3);
	}
	drawBatchLoad(pen, asLoad ? [row.loads, row.batches] : [row.loads], top);
	if (!asLoad)
		drawBatches(pen, row, top, hatch);
}

function drawStates(pen, states, top) {
	if (countInView(states) > width / 2) {
		// Where the states are not known, it would seem to have been idle.
		drawLoad(pen, hasDetail(view) ? [states] : [],
			({ code }, i) => code[i] % STATES === RUNNING, top + 14, 10);
		return;
	}
	for (const i of itemsIn(states, view)) {
		const state = states.code[i] % STATES, { from, to } = spanOfItem({ items: states, i });

		pen.fillStyle = colors[STATE_COLORS[state]];
		// A sleep is a thin line. A moment's wait for a CPU must not look like a pixel of it.
		fillSpan(pen, from, to, ...(state === ASLEEP ? [top + 8, 2] : [top + 4, 10]),
			Number(state === RUNNING));
	}
}

function drawMarkers(pen, lane, top) {
	const { markers } = lane, drawnTo = [];

	for (const i of itemsIn(markers, view)) {
		const left = clampX(xOf(markers.start[i])), depth = markers.depth[i];
		const room = clampX(xOf(markers.start[i] + markers.length[i])) - left;
		const y = top + MARKERS_TOP + markerRow(lane, i) * MARKER_ROW;

		if (left + room < drawnTo[depth] + 1 || (depth >= lane.markerRows && room < 30))
			continue;
		drawnTo[depth] = left + room;
		if (room > 3)
			pen.clearRect(left - 1, y, room + 1, MARKER_ROW - 1);
		pen.fillStyle = colors.dispatch;
		pen.fillRect(left, y, room > 3 ? room - 1 : Math.max(room, 1), MARKER_ROW - 1);
		pen.fillStyle = colors.paper;
		if (room > 30)
			fillText(pen, data.markerNames[markers.name[i]], left + 3, y + 7, room - 6);
	}
}

// A box around what the lane did in each cause
function drawParts(pen, lane, parts, top) {
	pen.strokeStyle = colors.ink;
	for (const { span, isMain } of parts.filter(part => overlaps(part.span, view))) {
		const left = Math.round(Math.max(xOf(span.from), gutter));
		const right = Math.round(Math.min(xOf(span.to), width + 2));

		pen.lineWidth = isMain ? 2 : 1;
		pen.setLineDash(isMain ? [] : [4, 3]);
		pen.strokeRect(left, top + 2, Math.max(right - left, 2), lane.height - 4);
	}
}

function drawLane(pen, lane, top, hatch, asLoad, parts) {
	const font = pen.font;

	pen.fillStyle = colors.rule;
	pen.fillRect(0, top + lane.height - 1, width, 1);
	if (lane.batches) {
		drawContext(pen, lane, top, hatch, asLoad);
	} else {
		drawStates(pen, lane.states, top);
		drawMarkers(pen, lane, top);
	}
	drawParts(pen, lane, parts, top);

	const names = lane.batches ? [lane.process, lane.context] : [lane.title];

	names.forEach((name, line) => {
		pen.fillStyle = line ? colors.faint : colors.ink;
		fillLabel(pen, name, top + 13 + line * LABEL_LINE);
	});
	pen.fillStyle = colors.ink;
	pen.font = `bold ${font}`;
	if (parts.length)
		fillLabel(pen, parts[0].did, top + 13 + names.length * LABEL_LINE);
	pen.font = font;
	for (const item of [marks.chosen, marks.anchor].filter(one => one?.lane === lane)) {
		const { from, to } = spanOfItem(item), [down, height] = placeOf(item);

		fillSpan(pen, from, to, top + down - 2, 2, 3);
		fillSpan(pen, from, to, top + down + height, 2, 3);
	}
}

// On a small screen the box shrinks, so that the sentence above it and its buttons stay in view.
function boxHeight() {
	const room = innerHeight - byId("panel").offsetHeight - byId("system").offsetHeight - 3 * ROW;

	if (printing)
		return MAX_PRINTED_ROWS * ROW;
	return Math.min(Math.max(room, 5 * ROW), (marks.card ? MAX_HITCH_ROWS : MAX_ROWS) * ROW);
}

// The canvas holds only the lanes that are scrolled into view.
function drawLanes() {
	const whole = lanes.reduce((sum, lane) => sum + lane.height, 0);
	const height = Math.min(whole, boxHeight());

	byId("rows").style.height = `${height}px`;
	byId("rows").firstElementChild.style.height = `${whole}px`;

	const scroll = byId("rows").scrollTop;
	const pen = prepare(byId("timeline"), height), hatch = hatching(pen);
	const shown = lanes.filter(lane => lane.top + lane.height > scroll && lane.top < scroll + height);
	// One way of drawing for all rows, or a light load beside a heavy one would look the heavier.
	const asLoad = rows.some(({ batches }) => countInView(batches) > width / 4);
	const parts = marks.card ? partsOf(marks.card) : [], first = lanes.indexOf(shown[0]);

	drawBackdrop(pen, height);
	for (const lane of shown)
		drawLane(pen, lane, lane.top - scroll, hatch, asLoad,
			parts.filter(part => part.lane === lane));
	byId("more").textContent = height < whole ?
		`Rows ${first + 1} to ${first + shown.length} of ${lanes.length}. Scroll for more.` : "";
	if (data.lean)
		byId("more").append(" Short markers and threads with no part in a hitch did not fit.");
}

function scrollToLane({ top, height }) {
	const box = byId("rows");

	box.scrollTop = Math.min(Math.max(box.scrollTop, top + height - box.clientHeight), top);
}
