// The timeline, the pictures and the sorting of tables, for the page that html.c writes.
"use strict";

const NAME_WIDTH = 210, AXIS_HEIGHT = 34, ROW_HEIGHT = 26, SLICE_BYTES = 24, NARROWEST_VIEW_NS = 200;

/**
 * Slices in order of start. `reach[i]` is the latest end among the first i + 1, which makes ends searchable.
 * @typedef {{process: string, name: string, offset: number, starts: Float64Array, ends: Float64Array,
 *            reach: Float64Array, labels: Float64Array, counts: Float64Array}} Track
 * @typedef {{time: number, severity: string, rule: string}} Mark
 */

/** @param {string} id */
function element(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{tracks: [string, string, number][], labels: [string, string][], marks: Mark[]}} */
const index = JSON.parse(element("index").textContent || "");

const slices = new DataView(Uint8Array.from(atob(element("slices").textContent || ""), c => c.charCodeAt(0)).buffer);
/** @type {number[][]} */
const placesByTrack = index.tracks.map(() => []);
for (let at = 0; at < slices.byteLength; at += SLICE_BYTES)
    placesByTrack[slices.getUint16(at + 14, true)].push(at);

/**
 * @param {[string, string, number]} heading
 * @param {number} number
 * @returns {Track}
 */
function loadTrack([process, name, offset], number) {
    const places = placesByTrack[number].sort((a, b) => slices.getFloat64(a, true) - slices.getFloat64(b, true));
    const [starts, ends, reach, labels, counts] = [0, 0, 0, 0, 0].map(() => new Float64Array(places.length));
    places.forEach((at, i) => {
        starts[i] = slices.getFloat64(at, true);
        ends[i] = starts[i] + slices.getFloat32(at + 8, true);
        reach[i] = Math.max(ends[i], i ? reach[i - 1] : 0);
        labels[i] = slices.getUint16(at + 12, true);
        counts[i] = slices.getUint32(at + 16, true);
    });
    return {process, name, offset, starts, ends, reach, labels, counts};
}

const tracks = index.tracks.map(loadTrack);
const canvas = /** @type {HTMLCanvasElement} */ (element("timeline"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
const last = index.marks.map(mark => mark.time).concat(tracks.map(track => track.reach[track.reach.length - 1] || 0))
    .reduce((a, b) => Math.max(a, b), 0);
const colours = index.labels.map(([name]) => `hsl(${Array.from(name).reduce((hue, c) => (hue * 31 + c.charCodeAt(0)) % 360, 7)}, 55%, 72%)`);
const first = index.marks.map(mark => mark.time).concat(tracks.map(track => track.starts.length ? track.starts[0] : last))
    .reduce((a, b) => Math.min(a, b), last);
const total = Math.max(NARROWEST_VIEW_NS, (last - first) * 1.02);
let view = {start: first, span: total};

/**
 * The first index whose value is at least `wanted`.
 * @param {Float64Array} sorted
 * @param {number} wanted
 */
function search(sorted, wanted) {
    let low = 0, high = sorted.length;
    while (low < high) {
        const middle = (low + high) >> 1;
        if (sorted[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/**
 * @param {number} ns
 * @param {number} step the smallest difference to show
 */
function timeText(ns, step) {
    const power = Math.min(3, Math.max(0, Math.floor(Math.log10(Math.max(ns, step)) / 3))), unit = 1000 ** power;
    return `${(ns / unit).toFixed(Math.max(0, Math.ceil(Math.log10(unit / step))))} ${["ns", "\u00b5s", "ms", "s"][power]}`;
}

const nsPerPixel = () => view.span / (canvas.clientWidth - NAME_WIDTH);
const xOf = (/** @type {number} */ ns) => NAME_WIDTH + (ns - view.start) / nsPerPixel();
const timeAt = (/** @type {number} */ x) => view.start + (x - NAME_WIDTH) * nsPerPixel();

/**
 * Draws at most one slice for each pixel, so the cost does not depend on how many there are.
 * @param {Track} track
 * @param {number} y
 */
function drawSlices(track, y) {
    const width = canvas.clientWidth, scale = nsPerPixel(), end = view.start + view.span;
    for (let i = search(track.reach, view.start); i < track.starts.length && track.starts[i] < end;) {
        const left = Math.max(NAME_WIDTH, NAME_WIDTH + (track.starts[i] - view.start) / scale);
        const right = Math.min(width, NAME_WIDTH + (track.ends[i] - view.start) / scale);
        if (right >= NAME_WIDTH) {
            pen.fillStyle = colours[track.labels[i]];
            pen.fillRect(left, y + 3, Math.max(1, right - left - 0.5), ROW_HEIGHT - 6);
        }
        if (right - left > 40) {
            pen.fillStyle = "#1f2430";
            const name = index.labels[track.labels[i]][0];
            pen.fillText((track.counts[i] > 1 ? `${track.counts[i]} merged: ${name}` : name).slice(0, (right - left) / 7 - 1), left + 4, y + 17);
        }
        // Skip what ends within this pixel, but never a long slice that starts in it.
        const pixelEnd = Math.max(track.starts[i], view.start) + scale;
        i = Math.max(i + 1, Math.min(search(track.starts, pixelEnd), track.reach[i] < pixelEnd ? search(track.reach, pixelEnd) : Infinity));
    }
}

function drawAxis() {
    const rough = 130 * nsPerPixel(), power = 10 ** Math.floor(Math.log10(rough));
    const step = power * (rough / power > 5 ? 10 : rough / power > 2 ? 5 : 2);
    for (let tick = Math.ceil(view.start / step) * step; tick < view.start + view.span; tick += step) {
        pen.fillStyle = "#e3e6eb";
        pen.fillRect(xOf(tick), 0, 1, canvas.clientHeight);
        pen.fillStyle = "#5b6373";
        pen.fillText(timeText(tick, step), xOf(tick) + 4, 13);
    }
}

function drawMarks() {
    let labelledUpTo = 0;
    for (const mark of index.marks.filter(mark => mark.time >= view.start).sort((a, b) => a.time - b.time)) {
        const x = xOf(mark.time), width = pen.measureText(mark.rule).width;
        const left = x + width + 8 < canvas.clientWidth ? x + 5 : x - width - 4;
        pen.fillStyle = mark.severity === "error" ? "#c62828" : "#b37400";
        pen.fillRect(x, AXIS_HEIGHT - 3, 2, canvas.clientHeight);
        if (left > labelledUpTo) {
            pen.fillText(mark.rule, left, 28);
            labelledUpTo = left + width + 4;
        }
    }
}

function draw() {
    const height = AXIS_HEIGHT + tracks.length * ROW_HEIGHT, ratio = Math.min(window.devicePixelRatio, 16000 / height);
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * ratio;
    canvas.height = height * ratio;
    pen.scale(ratio, ratio);
    pen.font = "12px system-ui, sans-serif";
    drawAxis();
    tracks.forEach((track, row) => {
        const y = AXIS_HEIGHT + row * ROW_HEIGHT;
        drawSlices(track, y);
        pen.fillStyle = "#5b6373";
        pen.font = "10px system-ui, sans-serif";
        pen.fillText(track.process.slice(0, 36), 6, y + 10, NAME_WIDTH - 12);
        pen.fillStyle = "#1f2430";
        pen.font = "12px system-ui, sans-serif";
        pen.fillText(track.name.slice(0, 32), 6, y + 22, NAME_WIDTH - 12);
    });
    drawMarks();
    canvas.dataset.span = String(Math.round(view.span));
}

/**
 * @param {number} start
 * @param {number} span
 */
function show(start, span) {
    view = {start: Math.max(first, Math.min(start, first + total - span)), span};
    draw();
}

/**
 * @param {number} factor
 * @param {number} around the time that stays in place
 */
function zoom(factor, around) {
    const span = Math.max(NARROWEST_VIEW_NS, Math.min(total, view.span * factor));
    show(around - (around - view.start) * span / view.span, span);
}

/** @param {PointerEvent} event */
function describe(event) {
    const track = tracks[Math.floor((event.offsetY - AXIS_HEIGHT) / ROW_HEIGHT)], time = timeAt(event.offsetX), slack = 2 * nsPerPixel();
    const i = track ? search(track.reach, time - slack) : 0;
    if (!track || !(track.starts[i] <= time + slack))
        return;
    const [name, site] = index.labels[track.labels[i]], duration = track.ends[i] - track.starts[i];
    const [since, until] = [Math.min(view.start, track.starts[i]), view.start + view.span].map(ns => (Math.max(0, ns - track.offset) / 1e9).toFixed(6));
    element("status").textContent = `${name}: ${timeText(duration, Math.max(1, duration / 100))}, from ${timeText(track.starts[i], 1000)}, at ${site}` +
        (track.counts[i] > 1 ? `. ${track.counts[i]} are merged here; to see each, export with --since ${since} --until ${until}` : "");
}

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
    const table = /** @type {HTMLTableElement} */ (heading.closest("table")), body = table.tBodies[0];
    const descending = heading.getAttribute("aria-sort") !== "descending";
    table.querySelectorAll("th").forEach(other => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const rows = Array.from(body.rows).sort((first, second) => {
        const [a, b] = [first, second].map(row => row.cells[heading.cellIndex]);
        return a.dataset.value ? Number(a.dataset.value) - Number(b.dataset.value) : a.innerHTML.localeCompare(b.innerHTML);
    });
    body.append(...(descending ? rows.reverse() : rows));
}

/** @param {HTMLCanvasElement} picture */
function paint(picture) {
    const marks = [[30, 100, 255], [255, 200, 0], [230, 20, 20]], firstMark = 256 - marks.length;
    const image = new ImageData(picture.width, picture.height);
    Array.from(atob(picture.dataset.pixels || ""), c => c.charCodeAt(0))
        .forEach((pixel, i) => image.data.set([...(marks[pixel - firstMark] || [pixel, pixel, pixel]), 255], 4 * i));
    /** @type {CanvasRenderingContext2D} */ (picture.getContext("2d")).putImageData(image, 0, 0);
}

document.querySelectorAll("figure canvas").forEach(picture => paint(/** @type {HTMLCanvasElement} */ (picture)));
canvas.addEventListener("wheel", event => {
    event.preventDefault();
    zoom(1.002 ** event.deltaY, timeAt(Math.max(NAME_WIDTH, event.offsetX)));
});
canvas.addEventListener("pointermove", event => event.buttons ? show(view.start - event.movementX * nsPerPixel(), view.span) : describe(event));
element("in").addEventListener("click", () => zoom(0.25, view.start + view.span / 2));
element("out").addEventListener("click", () => zoom(4, view.start + view.span / 2));
element("all").addEventListener("click", () => show(first, total));
window.addEventListener("resize", draw);
document.querySelectorAll("th").forEach(heading => heading.addEventListener("click", () => sortBy(heading)));
draw();
