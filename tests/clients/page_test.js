/* global canvas, pen, tracks, xOf, show, NAME_WIDTH, AXIS_HEIGHT, ROW_HEIGHT */
"use strict";

const seen = [`slices ${tracks.reduce((sum, track) => sum + track.counts.reduce((a, b) => a + b, 0), 0)}`];
const row = tracks.findIndex(track => track.name.startsWith("queue")), y = AXIS_HEIGHT + (row + 0.5) * ROW_HEIGHT;
const pixels = pen.getImageData(NAME_WIDTH, y, canvas.width - NAME_WIDTH, 1).data;
seen.push(pixels.filter((value, i) => i % 4 === 3 && value).length > canvas.width / 4 ? "painted" : "blank");

const span = canvas.dataset.span;
document.getElementById("in").click();
seen.push(`zoom ${Math.round(span / canvas.dataset.span)}`);

const {starts, ends} = tracks[row], middle = starts.length >> 1, box = canvas.getBoundingClientRect();
show(starts[middle], 2 * (ends[middle] - starts[middle]));
canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: box.left + xOf(starts[middle]) + 50, clientY: box.top + y}));
seen.push(`pointed at ${document.getElementById("status").textContent}`);

const processes = Array.from(document.querySelectorAll("table")).pop();
function sortByCommands() {
    processes.querySelectorAll("button")[1].click();
    return Array.from(processes.tBodies[0].rows, row => row.cells[1].textContent).join(" ");
}
seen.push(`sorted ${sortByCommands()}, then ${sortByCommands()}`, `images ${document.images.length}`);
for (const picture of document.querySelectorAll("figure canvas")) {
    const colours = new Uint32Array(picture.getContext("2d").getImageData(0, 0, picture.width, picture.height).data.buffer);
    seen.push(`picture with ${colours.filter(colour => (colour & 255) !== (colour >> 8 & 255)).length} marked`);
}
document.title = seen.join("; ");
