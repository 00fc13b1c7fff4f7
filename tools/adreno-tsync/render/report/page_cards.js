// SPDX-License-Identifier: GPL-2.0
// Shows a card on the timeline, steps through and filters the hitches, and finds the way back.

// Less of a hitch's surroundings than this would show no healthy frame to compare it with.
const LEAST_SURROUNDINGS = 20e6;
// The view from before the first card was shown, and the control that asked for the latest
let wayBack = null;

// Within a context, the cards are listed worst first already.
const ORDERS = {
	time: (a, b) => a.span.from - b.span.from || a.index - b.index,
	worst: (a, b) => b.missed - a.missed || a.index - b.index,
};
const steps = () => hitches.filter(passes).sort(ORDERS[byId("order").value]);

// The place in steps() of the hitch after the one shown, or before it. With none, go by the view.
function placeAfter(step) {
	const all = steps(), order = ORDERS[byId("order").value];
	const here = marks.card?.kind === "hitch" ? marks.card :
		{ span: marks.card?.span ?? view, missed: Infinity, index: -1 };

	return step > 0 ? all.findIndex(card => order(card, here) > 0) :
		all.findLastIndex(card => order(card, here) < 0);
}

function updatePanel() {
	const { card } = marks, all = steps(), place = all.indexOf(card);
	const cause = card?.reasons[0]?.cause;

	byId("back").hidden = byId("why").hidden = !card;
	byId("sentence").textContent = !card ? "" :
		card.text + (card.parts ? ` This is one of its ${card.parts} late frames.` : "");
	byId("advice").textContent = data.advice[card?.kind === "fault" ? "gpu_fault" : cause] ?? "";
	byId("place").textContent = place < 0 ? "" : `${place + 1} of ${all.length}`;
	// A disabled button would drop the focus.
	byId("previous").setAttribute("aria-disabled", placeAfter(-1) < 0);
	byId("next").setAttribute("aria-disabled", placeAfter(1) < 0);
}

// Nothing of the last card stays: not its record, nor a measurement.
function setCard(card) {
	marks.card?.element?.classList.remove("current");
	card?.element?.classList.add("current");
	Object.assign(marks, { card, frame: card?.shaded, measured: null, chosen: null, anchor: null });
	byId("measure").setAttribute("aria-pressed", false);
	arrangeLanes(card);
	byId("rows").scrollTop = 0;
	updatePanel();
}

// However many cards are shown, they are one entry in the browser's history.
function remember({ index, frame }) {
	try {
		history.scrollRestoration = "manual";
		history[history.state ? "replaceState" : "pushState"]({ card: index, frame }, "");
	} catch {
		// Browsers refuse changes that come as fast as a held key repeats.
	}
}

function showCard(card, origin) {
	const { from, to } = card.scene;
	const margin = card.kind === "phase" ? 0 :
		Math.max((to - from) / 2, card.kind === "hitch" ? LEAST_SURROUNDINGS : 0);

	remember(card);
	wayBack = { ...(wayBack ?? view), origin: origin ?? wayBack?.origin ?? byId("timeline") };
	setCard(card);
	pointer = null;
	show(from - margin, to + margin);
	draw();
	byId("plots").scrollIntoView();
	if (!byId("stepper").contains(document.activeElement))
		byId("timeline").focus({ preventScroll: true });
}

// A frame that has no card to itself gets one.
function showFrame({ i, card }) {
	const row = plottedRow(), span = spanOfFrame(row.frames, i);

	setFrameCursor(i ?? -1);
	showCard(card && !card.parts ? card : {
		kind: "frame", frame: [byId("whose").value, i], row, span, scene: span, shaded: span,
		text: describeFrame({ i, card }), reasons: [], tids: card?.tids ?? [],
	}, byId("frames"));
}

function stepHitch(step) {
	const card = steps()[placeAfter(step)];

	if (card)
		showCard(card);
}

function leaveCard() {
	const back = wayBack;

	wayBack = null;
	setCard(null);
	if (!back) {
		redraw();
		return;
	}
	show(back.from, back.to);
	// The filter may have hidden the button since.
	const origin = back.origin.offsetParent ? back.origin : byId("timeline");

	origin.scrollIntoView({ block: "center" });
	origin.focus({ preventScroll: true });
}

function goBack() {
	if (wayBack && history.state)
		history.back();
	leaveCard();
}

function followHistory() {
	const { card, frame } = history.state ?? {};

	// The page may have been made afresh since, and reloaded.
	if (frame && rows[frame[0]]?.frames.end[frame[1]]) {
		byId("whose").value = frame[0];
		showFrame({ i: frame[1], card: cardOfFrame(plottedRow(), frame[1]) });
	} else if (cards[card]) {
		showCard(cards[card], cards[card].button);
	} else if (wayBack) {
		leaveCard();
	}
}

// Under each app's phases. One mark serves for all that would fall on it.
function markPhases() {
	const [start, end] = data.selected, percent = time => 100 * (time - start) / (end - start || 1);

	for (const app of document.querySelectorAll(".app")) {
		const ownRows = JSON.parse(app.dataset.rows).map(row => rows[row]);
		const own = hitches.filter(card => ownRows.includes(card.row));
		const places = new Set([...faultCards, ...own].map(({ span }) =>
			`left:${Math.max(percent(span.from), 0).toFixed(1)}%;` +
			`right:${Math.max(100 - percent(span.to), 0).toFixed(1)}%`));

		for (const style of places)
			app.querySelector(".phases").append(create("i", { style }));
		app.querySelector(".worst")?.addEventListener("click", ({ target }) =>
			showCard(own.sort(ORDERS.worst)[0], target));
	}
}

function filterBy(cause) {
	marks.cause = cause;
	for (const select of document.querySelectorAll("select.cause"))
		select.value = cause;
	for (const card of hitches)
		card.element.hidden = !passes(card);
	updatePanel();
	redrawAll();
}

// Each run of cards goes in a box that scrolls, so that hundreds do not push the timeline away.
function boxCards() {
	for (const { element, kind } of cards.filter(card => card.element.dataset.card)) {
		if (!element.previousElementSibling.classList.contains("cards")) {
			if (kind === "hitch" && hitches.length > 1)
				element.before(Object.assign(byId("cause").cloneNode(true), { id: "" }));
			element.before(create("div", { className: "cards" }));
		}
		element.previousElementSibling.append(element);
	}
}

function prepareCards() {
	const counts = new Map();

	for (const { reasons: [{ cause }] } of hitches)
		counts.set(cause, (counts.get(cause) ?? 0) + 1);
	byId("cause").add(new Option(`all causes (${hitches.length})`, ""));
	for (const [cause, count] of [...counts].sort((a, b) => b[1] - a[1]))
		byId("cause").add(new Option(`${cause} (${count})`, cause));
	byId("stepper").hidden = !hitches.length;
	boxCards();
	markPhases();
	for (const card of cards)
		card.button.onclick = () => showCard(card, card.button);
	for (const select of document.querySelectorAll("select.cause"))
		select.onchange = () => {
			filterBy(select.value);
			if (select.id && marks.card && !passes(marks.card))
				showCard(steps()[0]);
		};
	byId("first-fault")?.addEventListener("click", ({ target }) =>
		showCard(faultCards[0], target));
	byId("previous").onclick = () => stepHitch(-1);
	byId("next").onclick = () => stepHitch(1);
	byId("order").onchange = updatePanel;
	byId("back").onclick = goBack;
	window.onpopstate = followHistory;
}
