// SPDX-License-Identifier: GPL-2.0
// Moves the view and chooses things, by mouse, touch and keyboard.

const NARROWEST_VIEW = 2000, PAN_STEP = 80;
// That of A4, less the margins
const PAPER_WIDTH = 700;
// Where the mouse is, while it is over a plot
let pointer = null;

function show(from, to) {
	const all = Math.max(data.span, NARROWEST_VIEW);
	const length = Math.min(Math.max(to - from, NARROWEST_VIEW), all);

	view.from = Math.min(Math.max((from + to - length) / 2, 0), all - length);
	view.to = view.from + length;
	redraw();
}

function zoom(factor, centre) {
	show(centre - (centre - view.from) * factor, centre + (view.to - centre) * factor);
}

function pan(pixels) {
	show(view.from + pixels * nsPerPixel(), view.to + pixels * nsPerPixel());
}

// Keeps the chosen item in the middle; with none, the shading, if it is in view.
function zoomOnChoice(factor) {
	const wanted = marks.chosen ? spanOfItem(marks.chosen) :
		marks.frame && overlaps(marks.frame, view) ? marks.frame : view;
	const fillsView = wanted.from <= view.from && wanted.to >= view.to;
	const { from, to } = fillsView ? view : wanted, half = (view.to - view.from) * factor / 2;

	show((from + to) / 2 - half, (from + to) / 2 + half);
}

function tipAt({ target, offsetX, offsetY }) {
	if (target.id === "frames") {
		const frame = frameAt(offsetX);

		return frame ? describeFrame(frame) : "";
	}

	const thing = target.id === "timeline" && thingAt(offsetX, offsetY);
	const near = { from: timeAt(offsetX - 2), to: timeAt(offsetX + 2) };

	return [thing && describe(thing), offsetX >= gutter && describeBackdrop(near)]
		.filter(Boolean).join("\n\n");
}

// Each redraw calls this, since a move of the view puts something else under the mouse.
function updateTexts() {
	const tip = byId("tip"), text = pointer ? tipAt(pointer) : "", { chosen, measured } = marks;
	const range = [view.from, view.to].map(time => traceTime(time).slice(0, -2)).join("..");

	byId("record").hidden = !chosen;
	byId("record").textContent = chosen ? describe(chosen) : "";
	byId("measured").textContent = measured ? duration(Math.abs(measured.to - measured.from)) : "";
	byId("outline").textContent = hasDetail(view) ? "" :
		"The trace is too long for one page, so grey stretches have only the GPU's load. " +
		`For all of a short one, zoom in and report it with --range ${range}`;
	tip.hidden = !text;
	if (!text)
		return;
	tip.textContent = text;
	// Its width depends on the room to its right.
	tip.style.left = "0";
	tip.style.left = `${Math.min(pointer.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
	tip.style.top = `${Math.min(pointer.clientY + 14, innerHeight - tip.offsetHeight - 4)}px`;
}

// The first item of those that begin at the time or after it, or else the last
const itemFrom = (items, time) => Math.min(firstAtOrAfter(items.start, time), items.start.length - 1);

// From the anchor's end to the chosen one's start, or the other way round; of one, its length
function measureToChoice() {
	const [a, b] = [marks.anchor, marks.chosen].map(spanOfItem).sort((x, y) => x.from - y.from);

	marks.measured = a.from === b.from && a.to === b.to ? a :
		{ from: a.to <= b.from ? a.to : a.from, to: b.from };
}

// With nothing chosen yet, any step chooses the first item in the shading, or else in view.
function stepChoice(trackStep, itemStep) {
	const tracks = lanes.flatMap(lane => lane.tracks.map(items => ({ lane, items })))
		.filter(({ items }) => items.start.length);
	const old = marks.chosen, half = (view.to - view.from) / 2;
	const track = tracks[old ? tracks.findIndex(({ items }) => items === old.items) + trackStep : 0];

	if (!track)
		return;

	const from = old ? spanOfItem(old).from : Math.max(view.from, marks.frame?.from ?? 0);
	const i = old && !trackStep ? old.i + itemStep : itemFrom(track.items, from);

	if (i in track.items.start)
		marks.chosen = { ...track, i };
	if (marks.anchor)
		measureToChoice();
	scrollToLane(track.lane);

	const span = spanOfItem(marks.chosen);

	if (!overlaps(span, view))
		show(span.from - half, span.from + half);
	redraw();
}

function toggleAnchor() {
	if (!marks.chosen)
		stepChoice(0, 0);
	marks.anchor = marks.anchor ? null : marks.chosen;
	marks.measured = null;
	if (marks.anchor)
		measureToChoice();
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
		if (Math.abs(event.clientX - downX) >= NEAR_PIXELS)
			return;

		const thing = canvas.id === "timeline" ? thingAt(event.offsetX, event.offsetY) : null;

		marks.measured = marks.anchor = null;
		marks.chosen = thing?.lane ? thing : null;
		if (thing?.card && thing.card !== marks.card)
			showCard(thing.card);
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

const zoomIn = () => zoomOnChoice(0.7), zoomOut = () => zoomOnChoice(1 / 0.7);
const panLeft = () => pan(-PAN_STEP), panRight = () => pan(PAN_STEP);
// These mean nothing else to a page, so they work from anywhere, and bring the timeline into sight.
const letterKeys = {
	"w": zoomIn, "+": zoomIn, "=": zoomIn, "s": zoomOut, "-": zoomOut, "a": panLeft, "d": panRight,
	"n": () => stepChoice(0, 1), "p": () => stepChoice(0, -1), "m": toggleAnchor,
	"j": () => stepHitch(1), "k": () => stepHitch(-1),
};
// These scroll the page or a table, unless their plot has the focus and is in sight.
const timelineKeys = {
	arrowleft: panLeft, arrowright: panRight,
	arrowup: () => stepChoice(-1, 0), arrowdown: () => stepChoice(1, 0),
};
const frameKeys = {
	arrowleft: ({ shiftKey }) => moveFrameCursor(-1, shiftKey),
	arrowright: ({ shiftKey }) => moveFrameCursor(1, shiftKey),
	enter: () => frameCursor >= 0 &&
		showFrame({ i: frameCursor, card: cardOfFrame(plottedRow(), frameCursor) }),
};

function inSight(element) {
	const { top, bottom } = element.getBoundingClientRect();

	return bottom > ROW && top < innerHeight - ROW;
}

function actionFor({ key: name, target }) {
	const key = name.toLowerCase();

	if (key === "escape")
		return goBack;
	if (target.tagName === "SELECT")
		return null;
	if (key in letterKeys)
		return () => {
			if (!inSight(byId("rows")))
				byId("plots").scrollIntoView();
			byId("timeline").focus({ preventScroll: true });
			letterKeys[key]();
		};
	if (target.id === "frames")
		return inSight(target) && frameKeys[key];
	return byId("plots").contains(target) && inSight(byId("rows")) && timelineKeys[key];
}

function drawFor(paper, pageWidth) {
	printing = paper;
	framesStale = true;
	document.body.style.width = pageWidth;
	draw();
	document.body.style.width = "";
}

document.onkeydown = event => {
	const action = !event.ctrlKey && !event.metaKey && !event.altKey && actionFor(event);

	if (!action)
		return;
	event.preventDefault();
	action(event);
};
document.querySelectorAll("#plots canvas, #clock").forEach(listenTo);
byId("zoom-in").onclick = () => zoomOnChoice(0.5);
byId("zoom-out").onclick = () => zoomOnChoice(2);
byId("zoom-all").onclick = () => show(0, data.span);
byId("measure").onclick = () => byId("measure").setAttribute("aria-pressed", !measuring());
byId("frames").onclick = ({ offsetX }) => frameAt(offsetX) && showFrame(frameAt(offsetX));
for (const canvas of document.querySelectorAll("#frames, #system, #timeline, #clock")) {
	canvas.onpointermove = ({ pointerType, offsetX, offsetY, clientX, clientY }) => {
		pointer = pointerType === "touch" ? null :
			{ target: canvas, offsetX, offsetY, clientX, clientY };
		updateTexts();
	};
	canvas.onpointerleave = () => {
		pointer = null;
		updateTexts();
	};
}
byId("whose").onchange = () => setFrameCursor(-1);
byId("rows").onscroll = redraw;
window.onresize = matchMedia("(prefers-color-scheme: dark)").onchange = redrawAll;
// Paper has another width, and cannot scroll. Firefox prints a copy, which runs no script.
window.onbeforeprint = () => drawFor(true, `${PAPER_WIDTH}px`);
window.onafterprint = () => drawFor(false, "");
matchMedia("print").onchange = ({ matches }) => drawFor(matches, "");
byId("batch-legend").hidden = !rows.some(({ batches, loads }) => batches.start.length + loads.start.length);
byId("thread-legend").hidden = !threads.length;
listFramePlots();
prepareCards();
show(...data.selected);
setCard(null);
followHistory();
