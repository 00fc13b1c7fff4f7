// SPDX-License-Identifier: GPL-2.0
// Moves the view and chooses things, by mouse, touch and keyboard.

const NARROWEST_VIEW = 2000, PAN_STEP = 80, DRAG_PIXELS = 4;
// Where the mouse is over the timeline, and where Back returns to
let pointer = null, wayBack = null;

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

function itemAt({ offsetX, offsetY }) {
	const lane = Math.floor((offsetY + byId("rows").scrollTop) / ROW);

	if (!lanes[lane] || offsetX < gutter)
		return null;

	const { start, length } = itemsOf(lanes[lane]), time = timeAt(offsetX);
	const next = firstAtOrAfter(start, time);
	const distance = i => Math.max(start[i] - time, time - start[i] - length[i], 0);
	const [i] = [next - 1, next].filter(near => distance(near) < DRAG_PIXELS * nsPerPixel())
		.sort((a, b) => distance(a) - distance(b));

	return i === undefined ? null : { lane, i };
}

// Each redraw calls this, since a move of the view puts something else under the mouse.
function updateTexts() {
	const tip = byId("tip"), item = pointer && itemAt(pointer), { chosen, measured } = marks;

	byId("record").hidden = !chosen;
	byId("record").textContent = chosen ? describe(chosen) : "";
	byId("measured").textContent = measured ? duration(Math.abs(measured.to - measured.from)) : "";
	tip.hidden = !item;
	if (!item)
		return;
	tip.textContent = describe(item);
	tip.style.left = `${Math.min(pointer.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
	tip.style.top = `${Math.min(pointer.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

function scrollToLane(lane) {
	const box = byId("rows");

	box.scrollTop = Math.min(Math.max(box.scrollTop, (lane + 1 - mostRows) * ROW), lane * ROW);
}

// With nothing chosen yet, any step chooses the first batch in view.
function stepChoice(laneStep, itemStep) {
	const old = marks.chosen;
	const lane = old ? Math.min(Math.max(old.lane + laneStep, 0), lanes.length - 1) : 0;
	const { start = [], length } = lanes[lane] ? itemsOf(lanes[lane]) : {};
	const from = old ? itemsOf(lanes[old.lane]).start[old.i] : view.from;
	const wanted = old?.lane === lane ? old.i + itemStep : firstAtOrAfter(start, from);
	const i = Math.min(Math.max(wanted, 0), start.length - 1), half = (view.to - view.from) / 2;

	if (i < 0)
		return;
	marks.chosen = { lane, i };
	scrollToLane(lane);
	if (start[i] + length[i] < view.from || start[i] > view.to)
		show(start[i] - half, start[i] + half);
	redraw();
}

const measuring = () => byId("measure").getAttribute("aria-pressed") === "true";

function listenTo(canvas) {
	let downX = 0, lastX = 0, measures = false;

	canvas.onpointerdown = event => {
		const time = timeAt(clampX(event.offsetX));

		canvas.setPointerCapture(event.pointerId);
		downX = lastX = event.clientX;
		measures = event.shiftKey || measuring();
		if (measures)
			marks.measured = { from: time, to: time };
	};
	canvas.addEventListener("pointermove", event => {
		if (!canvas.hasPointerCapture(event.pointerId))
			return;
		if (measures)
			marks.measured.to = timeAt(clampX(event.offsetX));
		pan(measures ? 0 : lastX - event.clientX);
		lastX = event.clientX;
	});
	canvas.onpointerup = event => {
		if (Math.abs(event.clientX - downX) >= DRAG_PIXELS)
			return;
		marks.measured = null;
		marks.chosen = canvas.id === "timeline" ? itemAt(event) : null;
		redraw();
	};
	canvas.ondblclick = event => zoom(0.25, timeAt(clampX(event.offsetX)));
	canvas.addEventListener("wheel", event => {
		if (!event.ctrlKey && !event.metaKey)
			return;
		event.preventDefault();
		zoom(2 ** Math.max(-1, Math.min(event.deltaY / 100, 1)),
			timeAt(clampX(event.offsetX)));
	}, { passive: false });
}

function showFrame(row, from, to, origin) {
	wayBack = { origin, ...view };
	marks.frame = { from, to };
	byId("back").hidden = false;
	scrollToLane(row);
	byId("plots").scrollIntoView();
	byId("back").focus({ preventScroll: true });
	show(from - (to - from) / 2, to + (to - from) / 2);
}

function goBack() {
	marks.frame = marks.measured = marks.chosen = null;
	byId("back").hidden = true;
	if (wayBack) {
		wayBack.origin.scrollIntoView({ block: "center" });
		wayBack.origin.focus({ preventScroll: true });
		show(wayBack.from, wayBack.to);
	}
	wayBack = null;
	redraw();
}

// Of the frames under the click, the longest is the one that the plot shows.
function showClickedFrame(event) {
	const row = Number(byId("whose").value), { end, time } = rows[row].frames;
	const distance = i => Math.max(Math.abs(frameX(end[i]) - event.offsetX), DRAG_PIXELS);
	const i = end.reduce((best, _, next) =>
		(distance(next) - distance(best) || time[best] - time[next]) < 0 ? next : best, 0);

	showFrame(row, end[i] - time[i], end[i], byId("whose"));
}

function listFramePlots() {
	const hitches = ({ row }) => row.hitches.from.length;

	for (const { row, i } of rows.map((row, i) => ({ row, i })).sort((a, b) => hitches(b) - hitches(a)))
		if (row.frames.end.length)
			byId("whose").add(new Option(`${row.process}, ${row.context}`, i));
	byId("frame-plot").hidden = !byId("whose").length;
}

const zoomIn = () => zoom(0.7), zoomOut = () => zoom(1 / 0.7);
const panLeft = () => pan(-PAN_STEP), panRight = () => pan(PAN_STEP);
const keys = {
	"w": zoomIn, "+": zoomIn, "=": zoomIn, "s": zoomOut, "-": zoomOut,
	"a": panLeft, "arrowleft": panLeft, "d": panRight, "arrowright": panRight,
	"n": () => stepChoice(0, 1), "p": () => stepChoice(0, -1), "escape": goBack,
};
// These scroll the page, unless the timeline is in use.
const laneKeys = { arrowup: () => stepChoice(-1, 0), arrowdown: () => stepChoice(1, 0) };

document.onkeydown = event => {
	const key = event.key.toLowerCase(), inUse = marks.chosen || event.target === byId("timeline");
	const action = keys[key] ?? (inUse && laneKeys[key]);

	if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target === byId("whose"))
		return;
	event.preventDefault();
	action();
};
document.querySelectorAll("#plots canvas, #clock").forEach(listenTo);
for (const button of document.querySelectorAll("button.show")) {
	const { row, from, to } = button.dataset;

	button.onclick = () => showFrame(Number(row), Number(from), Number(to), button);
}
byId("back").onclick = goBack;
byId("zoom-in").onclick = () => zoom(0.5);
byId("zoom-out").onclick = () => zoom(2);
byId("zoom-all").onclick = () => show(0, data.span);
byId("measure").onclick = () => byId("measure").setAttribute("aria-pressed", !measuring());
byId("frames").onclick = showClickedFrame;
byId("timeline").onpointermove = ({ pointerType, offsetX, offsetY, clientX, clientY }) => {
	pointer = pointerType === "touch" ? null : { offsetX, offsetY, clientX, clientY };
	updateTexts();
};
byId("timeline").onpointerleave = () => {
	pointer = null;
	updateTexts();
};
byId("whose").onchange = byId("rows").onscroll = window.onresize = redraw;
matchMedia("(prefers-color-scheme: dark)").onchange = redraw;
// Paper has another width, and cannot scroll.
matchMedia("print").onchange = ({ matches }) => {
	mostRows = matches ? MAX_PRINTED_ROWS : MAX_ROWS;
	draw();
};
listFramePlots();
show(...data.selected);
