// The prediction against one input, with the others as they are typed.

const CURVE_POINTS = 41;
const CHART = { height: 260, left: 54, right: 16, top: 12, bottom: 44, labelWidth: 80 };
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#57606a"];

// Round values between two ends, about so many.
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= 0.999 * rough);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((k) => Number(((first + k) * step).toPrecision(12)));
}

// The ends of an axis that holds some values, with a margin.
function axisEnds(values, margin) {
  const [low, high] = [least(values), most(values)];
  const flat = high - low <= 1e-9 * Math.abs(high);
  const room = flat ? Math.abs(high) / 10 || 1 : margin * (high - low);
  return [low - room, high + room];
}

// `clear` holds the stretches of the input in which the case is clear.
function curve(target, row, field, limit, clear, width) {
  const { model } = target;
  const column = spanOf(model, row, field);
  if (!column) return null;
  const { categories, low, high } = column;
  const values =
    categories ?? range(CURVE_POINTS).map((k) => low + ((high - low) * k) / (CURVE_POINTS - 1));
  const at = (value) => predictTarget(target, [withSetting(row, field, value)])[0];
  const results = values.map(at);
  const lines = linesOf(model, results);
  const given = row.cells.get(field.name);
  const places = categories ? range(values.length) : values;
  const here = categories ? (categories.includes(given) ? categories.indexOf(given) : NaN) : given;

  const isNumeric = !model.classes.length;
  const bounds = isNumeric ? results.flatMap(({ lower, upper }) => [lower, upper]) : [0, 1];
  const typed = isNumeric && !Number.isNaN(here) ? at(given).predicted : NaN;
  const heights = known([...lines.flatMap((line) => line.heights), ...bounds, typed]);
  if (!heights.length || !places.length) return null;
  // The far end of a two-sided limit would only flatten the curve.
  const middle = mean(heights);
  const ends = isNumeric && limit ? [limit.low, limit.high].filter(Number.isFinite) : [];
  const nearest = ends.sort((a, b) => Math.abs(a - middle) - Math.abs(b - middle)).slice(0, 1);
  const [x0, x1] = categories
    ? [-0.5, values.length - 0.5]
    : axisEnds(known([low, high, here]), 0.02);
  const [y0, y1] = axisEnds([...heights, ...nearest], 0.06);
  const [left, right, top, bottom] = [
    CHART.left,
    width - CHART.right,
    CHART.top,
    CHART.height - CHART.bottom,
  ];
  const x = (value) => left + ((value - x0) / (x1 - x0)) * (right - left);
  const y = (value) => bottom - ((value - y0) / (y1 - y0)) * (bottom - top);

  const path = (pairs) =>
    pairs
      .map(([place, height], k) => {
        if (Number.isNaN(height)) return "";
        const move = `M${x(place)},${y(height)}h0`; // h0 draws a lone point as a dot
        return categories || !k || Number.isNaN(pairs[k - 1][1])
          ? move
          : `L${x(place)},${y(height)}`;
      })
      .join("");
  const sure = range(values.length).filter((k) => isNumeric && !Number.isNaN(results[k].upper));
  const edge = (end) => sure.map((k) => `${x(places[k])},${y(results[k][end])}`);
  const band = categories
    ? svg("path", {
        class: "bars",
        d: sure.map((_, n) => `M${edge("lower")[n]}L${edge("upper")[n]}`).join(""),
      })
    : svg("polygon", {
        class: "band",
        points: [...edge("lower"), ...edge("upper").reverse()].join(" "),
      });
  const across = (height, kind) =>
    svg("path", { class: kind, d: `M${left},${y(height)}H${right}` });
  const label = (attributes, text) => svg("text", { "text-anchor": "middle", ...attributes }, text);
  const slant = categories && (right - left) / values.length < CHART.labelWidth / 2;
  const xLabel = (place) => {
    const text = categories
      ? shortened(nameOf(categories[place]), slant ? 6 : (right - left) / values.length / 9)
      : shownValue(place, field, 6);
    const turned = slant && `rotate(-40 ${x(place)} ${bottom + 14})`;
    return label({ x: x(place), y: bottom + 17, transform: turned || false }, text);
  };
  const yField = isNumeric ? target.field : { perCent: true };
  const marked = categories ? [] : clear;

  const chart = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${CHART.height}`,
      role: "img",
      "aria-label": joined([target.field.label, field.label]),
    },
    marked.map(([from, to]) => svg("path", { class: "stretch", d: `M${x(from)},${bottom}H${x(to)}` })),
    ticks(y0, y1, 6).map((height) => [
      across(height, "grid"),
      label({ x: left - 6, y: y(height) + 4, "text-anchor": "end" }, shownValue(height, yField, 6)),
    ]),
    (categories ? places : ticks(x0, x1, (right - left) / CHART.labelWidth + 1)).map(xLabel),
    label({ x: (left + right) / 2, y: CHART.height - 4 }, shortened(field.label, width / 9)),
    band,
    ends.filter((end) => end > y0 && end < y1).map((end) => across(end, "limit")),
    !Number.isNaN(here) && svg("path", { class: "here", d: `M${x(here)},${top}V${bottom}` }),
    lines.map(({ colour, heights: own }) =>
      svg("path", {
        class: categories ? "line dots" : "line",
        stroke: colour,
        d: path(places.map((place, k) => [place, own[k]])),
      }),
    ),
    !Number.isNaN(typed) && svg("circle", { cx: x(here), cy: y(typed), r: 4.5 }),
  );
  const key = [
    lines.map(({ name, colour }) => name && keyEntry(name, colour)),
    sure.length && keyEntry(intervalHeading(target), "#cfe3f0"),
    nearest.length && keyEntry(note("limitLine"), "#c0272d"),
    marked.length && keyEntry(note("clearStretch"), "#1a7f37"),
  ];
  const caption = html("figcaption", {}, html("b", {}, target.field.label), key);
  return html("figure", {}, caption, chart);
}

// The prediction; or for each class its probability, which without calibration is all or nothing.
function linesOf({ classes }, results) {
  if (!classes.length)
    return [{ colour: COLOURS[0], heights: results.map((row) => row.predicted) }];
  const chance = (row, k) =>
    row.probabilities?.[k] ?? (Number.isNaN(row.predicted) ? NaN : Number(row.predicted === k));
  return classes.map((name, k) => ({
    name: nameOf(name),
    colour: COLOURS[k % COLOURS.length],
    heights: results.map((row) => chance(row, k)),
  }));
}

const keyEntry = (name, colour) =>
  html("span", { class: "key" }, html("i", { style: `background: ${colour}` }), name);

function shortened(name, room) {
  const text = told(name);
  return text.length > room ? `${text.slice(0, Math.max(1, room - 1))}…` : text;
}
