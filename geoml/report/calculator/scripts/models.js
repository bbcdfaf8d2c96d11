// geoml/models and geoml/features.
//
// A row is {cells, point, measured}. `cells` maps the user's column names to numbers, with
// NaN for a blank, or to labels, with "" for a blank.

const isGap = (cell) => cell === "" || Number.isNaN(cell);
const withCells = (row, changes) => ({ ...row, cells: new Map([...row.cells, ...changes]) });

forms.NumberColumn = ({ median, low, high, deciles, gap, accepted }) => {
  const knots = [low, ...(deciles.length ? deciles : [median]), high];
  return {
    low,
    high,
    encode: (cell) => [isGap(cell) ? median : cell],
    outside: (cell) => cell < accepted[0] || cell > accepted[1] || (cell > gap[0] && cell < gap[1]),
    at: (share) => interpolate(share * (knots.length - 1), range(knots.length), knots),
  };
};

forms.CategoryColumn = ({ categories, shares }) => ({
  categories,
  encode: (cell) =>
    categories.includes(cell) ? categories.map((name) => Number(name === cell)) : [...shares],
  outside: (cell) => cell !== "" && !categories.includes(cell),
  at: (share) =>
    categories[Math.min(Math.floor(share * categories.length), categories.length - 1)] ?? "",
});

forms.Encoder = ({ columns }) => ({
  columns,
  encode: (cells) => [...columns].flatMap(([name, column]) => column.encode(cells.get(name))),
});

forms.RowModel = (fields) => fields;

function stressRatios(stress, c, t) {
  const ratio = (above, below) => (below === 0 ? NaN : above / below);
  return { SCF: ratio(stress, c), B1: ratio(c, t), B2: ratio(c - t, c + t) };
}

forms.Rockburst = ({ tangential, compressive, tensile }) => {
  const derive = (row) => {
    const stresses = [tangential, compressive, tensile].map((name) => row.cells.get(name));
    return withCells(row, Object.entries(stressRatios(...stresses)));
  };
  return { derive: (rows) => rows.map(derive), doubts: () => [] };
};

forms.Window = ({ before, after, inputs, within, needs, last: stored, along, longest_step }) => {
  const keyOf = (names) => (row) => JSON.stringify(names.map((name) => row.cells.get(name)));
  const stretches = (rows) => [...positionsBy(rows, keyOf(within)).values()];
  const earlier = (stored ?? []).map((cells) => ({ cells }));

  function averaged(rows, time, names = inputs) {
    const derived = [...rows];
    for (const stretch of stretches(rows)) {
      if (time) stretch.sort((i, j) => rows[i].cells.get(time) - rows[j].cells.get(time));
      stretch.forEach((i, k) => {
        const near = stretch.slice(Math.max(0, k - before), k + 1 + after);
        const numbers = names.filter((name) => typeof rows[i].cells.get(name) === "number");
        const meanOf = (name) => mean(known(near.map((j) => rows[j].cells.get(name))));
        derived[i] = withCells(
          rows[i],
          numbers.map((name) => [name, meanOf(name)]),
        );
      });
    }
    return derived;
  }

  // Rows that hold the known ones too bring their own neighbours.
  function leadOf(rows) {
    const given = new Set(rows.map(keyOf(needs)));
    return earlier.some((row) => given.has(keyOf(needs)(row))) ? [] : earlier;
  }

  function acrossAGap(rows) {
    const joined = [...leadOf(rows), ...rows];
    const marks = joined.map(() => false);
    for (const stretch of along ? stretches(joined) : []) {
      const places = stretch.map((i) => joined[i].cells.get(along));
      for (let k = 1; k < places.length; k++) {
        const step = (places[k] - places[k - 1]) * Math.sign(places[1] - places[0]);
        if (step >= 0 && step <= longest_step) continue;
        for (const i of stretch.slice(Math.max(0, k - after), k + before)) marks[i] = true;
      }
    }
    return marks.slice(joined.length - rows.length);
  }

  function besideUnsure(rows) {
    const joined = [...leadOf(rows), ...rows];
    const isUnsure = ({ cells, outside = [] }) =>
      outside.length > 0 || inputs.some((name) => Number.isNaN(cells.get(name)));
    const marked = joined.map((row) => withCells(row, [["", Number(isUnsure(row))]]));
    return averaged(marked, contents.time, [""])
      .map(({ cells }, i) => cells.get("") > 0 && !isUnsure(joined[i]))
      .slice(joined.length - rows.length);
  }

  return {
    derive(rows) {
      const lead = leadOf(rows);
      return averaged([...lead, ...rows], contents.time).slice(lead.length);
    },
    doubts(rows) {
      const cut = new Set(stretches(rows).flatMap((stretch) => tail(stretch, after)));
      return [
        [note("windowLacksRows"), rows.map((_, i) => cut.has(i))],
        [note("windowHasGap"), acrossAGap(rows)],
        [note("windowIsUnsure"), besideUnsure(rows)],
      ];
    },
  };
};

// What every model does with its outputs.
function modelOf({ classes, possible, uses_neighbours }) {
  return {
    classes,
    possible,
    usesNeighbours: uses_neighbours,
    readOutputs(outputs) {
      if (outputs.some((value) => Math.abs(value) === Infinity)) throw new Refusal("overflow");
      if (!classes.length) return { predicted: clip(outputs[0], ...possible) };
      return { predicted: outputs.indexOf(most(outputs)), scores: outputs };
    },
  };
}

// A model and its band, as in geoml/tracking/tracker.py.
forms.Tracker = ({ model, level, band, repeated_settings }) => {
  const [lowest, highest] = model.possible;
  function withInterval(said) {
    const made = band && level && !Number.isNaN(said.predicted);
    const found = { lower: NaN, upper: NaN, ...(made ? band.columns(said, level) : {}) };
    const [lower, upper] = [found.lower, found.upper].map((end) => clip(end, lowest, highest));
    return { ...said, ...found, lower, upper };
  }
  return {
    ...model,
    level,
    repeatedSettings: repeated_settings,
    predict: (rows) => model.predict(rows).map(withInterval),
    chanceBeyond(said, { low, high }) {
      if (Number.isNaN(said.upper)) return NaN;
      if (low > highest || high < lowest) return 1;
      const tooLow = low > lowest ? band.chanceBelow(said, low) : 0;
      return tooLow + (high < highest ? 1 - band.chanceBelow(said, high) : 0);
    },
  };
};

forms.TableModel = (fields) => {
  const { points, features, logged, classes, distance } = fields;
  const base = modelOf(fields);

  function outputsOf({ cells, point }) {
    if (!points.has(point)) return { point, predicted: NaN };
    const { encoder, predictor, deviation, balance } = points.get(point);
    const x = encoder.encode(cells);
    const outputs = predictor(x);
    const sd =
      deviation && !classes.length ? { sd: deviation(x)[0] * (logged ? outputs[0] : 1) } : {};
    const named = balance ? { predicted: base.readOutputs(balance(outputs)).predicted } : {};
    return { point, ...base.readOutputs(outputs), ...named, ...sd, scale: distance?.(x)[0] };
  }

  return {
    ...base,
    inputs: (point = [...points.keys()][0]) => points.get(point)?.measured.columns ?? new Map(),
    predict: (rows) => (features?.derive(rows) ?? rows).map(outputsOf),
    doubts: (rows) => [
      [note("noModelOfPoint"), rows.map((row) => !points.has(row.point))],
      ...(features?.doubts(rows) ?? []),
    ],
  };
};
