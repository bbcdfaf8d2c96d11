// Draws the charts of a status page, and shows any point that the reader looks for.
"use strict";
const { steps, printed, points, shared } = JSON.parse(document.getElementById("contents").textContent);
const DAY = 86400, LETTER = 7.7, MOST_MATCHES = 30; // seconds; pixels; buttons
let chartsDrawn = 0;

function add(parent, tag, attributes = {}, text = "") {
  const space = tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  const child = parent.appendChild(document.createElementNS(space, tag));
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  child.textContent = text;
  return child;
}

function multiples(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step);
}

// At most about `count` round numbers within a span, each with its words.
function numberTicks(span, count) {
  const low = Math.min(...span), high = Math.max(...span), least = (high - low) / count;
  const step = [1, 2, 5, 10].map((k) => k * 10 ** Math.floor(Math.log10(least))).find((s) => s >= least);
  return multiples(low, high, step).map((value) => [value, String(+value.toPrecision(12))]);
}

// The same for days since 1970: round times of day, days, months or years.
function timeTicks([low, high], count) {
  const least = ((high - low) * DAY) / count;
  const words = (day) => new Date(Math.round(day * DAY) * 1000).toISOString().replace("T", " ");
  const seconds = [1, 10, 60, 300, 900, 1800, 3600, 10800, 21600, 43200, DAY, 2 * DAY, 7 * DAY, 14 * DAY];
  const step = seconds.find((own) => own >= least);
  if (step) {
    const part = step < 60 ? [11, 19] : step < DAY ? [5, 16] : [0, 10];
    return multiples(low, high, step / DAY).map((day) => [day, words(day).slice(...part)]);
  }
  const months = [1, 2, 3, 6, 12, 24, 60, 120, 600].find((own) => own * 40 * DAY >= least) ?? 1200;
  return multiples(low / 30.44 - 1, high / 30.44 + 1, months)
    .map((month) => Date.UTC(1970, month) / 1000 / DAY)
    .filter((day) => low <= day && day <= high)
    .map((day) => [day, words(day).slice(0, months < 12 ? 7 : 4)]);
}

function decoded(place) {
  return new Int16Array(Uint8Array.from(atob(shared[place]), (byte) => byte.charCodeAt(0)).buffer);
}

// Draws a chart at the figure's own width, so that its letters keep their size on a phone.
function draw(figure, chart, sought) {
  const [title, look, xPlace, ySpan, lines, marks] = chart;
  const [xLabel, yLabel, dated, shape] = shared[look], xSpan = shared[xPlace];
  figure.textContent = "";
  add(figure, "figcaption", {}, title);
  const width = figure.clientWidth || 340;
  const yTicks = numberTicks(ySpan, Math.max(5, (shape * width) / 45));
  const left = 10 + LETTER * Math.max(...yTicks.map(([, words]) => words.length));
  const wide = width - left - 6, high = Math.max(wide * shape, lines.length ? 150 : 0), top = 24;
  const height = top + high + (xLabel ? 38 : 22);
  const svg = add(figure, "svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title });
  const x = (value) => left + (wide * (value - xSpan[0])) / (xSpan[1] - xSpan[0]);
  const y = (value) => top + high - (high * (value - ySpan[0])) / (ySpan[1] - ySpan[0]);
  const taken = [];

  // Words that would overlap others, or leave the chart, are left out.
  function write(words, across, down, anchor) {
    const text = add(svg, "text", { x: across, y: down, "text-anchor": anchor }, words), box = text.getBBox();
    const touches = (other) => Math.abs(other.y - box.y) < 12 &&
      box.x < other.x + other.width + 4 && other.x < box.x + box.width + 4;
    const fits = box.x >= 0 && box.x + box.width <= width && !taken.some(touches);
    if (fits) taken.push(box);
    else text.remove();
    return fits;
  }

  if (yLabel) add(svg, "text", { x: 1, y: 13 }, yLabel);
  if (xLabel) write(xLabel, left + wide / 2, height - 5, "middle");
  for (const [value, words] of yTicks) {
    add(svg, "path", { d: `M${left} ${y(value)}h${wide}`, class: "rule" });
    write(words, left - 5, y(value) + 4, "end");
  }
  for (const [value, words] of dated ? timeTicks(xSpan, wide / 85) : numberTicks(xSpan, Math.max(5, wide / 70))) {
    add(svg, "path", { d: `M${x(value)} ${top}v${high + 3}`, class: "rule" });
    write(words, x(value), top + high + 16, "middle");
  }
  const clip = add(svg, "clipPath", { id: `clip${chartsDrawn++}` });
  add(clip, "rect", { width: wide, height: high });
  const area = add(svg, "g", { transform: `translate(${left} ${top})`, "clip-path": `url(#${clip.id})` });
  const legend = add(figure, "div", { class: "legend" });
  for (const [key, xs, ys] of lines) {
    const [, colour, style] = shared[key], up = decoded(ys);
    const corners = Array.from(decoded(xs), (step, k) => `${(step * wide) / steps} ${high - (up[k] * high) / steps}`);
    const d = style === "dots" ? `M${corners.join("h0M")}h0` : `M${corners.join("L")}`;
    const path = add(area, "path", { d, class: style, style: `color:${colour}` });
    if (style === "band") area.prepend(path);
  }
  for (const [name, colour, style] of [...new Set(lines.map(([key]) => key))].map((key) => shared[key]))
    add(legend, "span", { class: style, style: `--colour:${colour}` }, name);
  const scale = Math.min(0.66, 0.3 + width / 2000); // from a mark's size to its radius
  for (const [across, up, status, size, , point] of marks) {
    const at = { cx: x(across), cy: y(up) };
    const dot = add(svg, "circle", { ...at, r: size * scale, class: status });
    if (point !== null) dot.dataset.point = point, add(dot, "title", {}, points[point].name);
    if (point === sought) add(svg, "circle", { ...at, r: 13, class: "sought" });
  }
  for (const [across, up, , size, label] of [...marks].reverse()) {
    const [name, value] = label.split("\n");
    if (name && write(name, x(across), y(up) - size * scale - 3, "middle") && value)
      write(value, x(across), y(up) + size * scale + 11, "middle");
  }
}

// A point's figures, reasons and charts, and its place on any plan or section.
function show(place, panel) {
  const { name, texts, charts } = points[place];
  const row = document.querySelector(`main table.figures tr[data-point="${place}"]`);
  panel.textContent = "";
  add(panel, "h3", {}, `${name} `).append(row.querySelector(".badge").cloneNode(true));
  for (const text of texts) add(panel, "p", {}, shared[text]);
  const facts = add(panel, "dl", { class: "facts" });
  for (const cell of [...row.cells].slice(2)) {
    const fact = add(facts, "div");
    add(fact, "dt", {}, cell.dataset.label);
    add(fact, "dd", {}, cell.textContent);
  }
  const where = printed.filter((chart) => chart[5].some((mark) => mark[5] === place));
  const figures = add(panel, "div", { class: "charts" }), all = [...charts, ...where];
  all.map((chart) => add(figures, "figure", { class: `across-${where.includes(chart) ? 1 : 2}` }))
    .forEach((figure, k) => draw(figure, all[k], place));
}

const [search, matches, found, none] = ["search", "matches", "found", "none"].map((id) => document.getElementById(id));
const dialog = document.querySelector("dialog");
const plain = (name) => name.normalize("NFKC").toLowerCase().replace(/[\s_-]/g, "");

search.addEventListener("input", () => {
  const typed = plain(search.value), isExact = (place) => plain(points[place].name) === typed;
  const places = [...points.keys()].filter((place) => typed && plain(points[place].name).includes(typed));
  places.sort((a, b) => isExact(b) - isExact(a));
  matches.textContent = found.textContent = "";
  none.hidden = !typed || places.length > 0;
  for (const place of places.length > 1 ? places.slice(0, MOST_MATCHES) : [])
    add(matches, "button", {}, points[place].name).addEventListener("click", () => show(place, found));
  if (places.length) show(places[0], found);
});

document.querySelector("main").addEventListener("click", ({ target }) => {
  const holder = target.closest("[data-point]");
  if (!holder) return;
  dialog.showModal();
  show(+holder.dataset.point, dialog.querySelector("div"));
});

let drawnAt;
function drawPrinted() {
  if (drawnAt === innerWidth) return; // a phone's height changes as it scrolls
  drawnAt = innerWidth;
  document.querySelectorAll("main figure").forEach((figure, k) => draw(figure, printed[k]));
}
addEventListener("resize", drawPrinted);
drawPrinted();
search.parentElement.hidden = false;
