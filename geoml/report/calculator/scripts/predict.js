// geoml/apply/{given,predict}.py: from the texts that the user gave to all that is said of them.

const fields = revive(contents.fields);
const targets = revive(contents.targets).map((target) => ({
  ...target,
  field: fields.find((field) => field.name === target.name),
}));
const neededFields = fields.filter((field) => field.needed);
const fieldFor = (role) => fields.find((field) => field.role === role);

// derived.py: the inputs that follow from two others. A field's `derived` is [formula, a, b].
const derivedFields = fields.filter((field) => field.derived);
const FORMULAS = {
  "a / b": (a, b) => a / b,
  "a − b": (a, b) => a - b,
  "a × b": (a, b) => a * b,
  "(a − b) / (a + b)": (a, b) => (a - b) / (a + b),
};

function withDerived(row, wanted) {
  const workedOut = ({ name, derived: [formula, a, b] }) => {
    const value = FORMULAS[formula](row.cells.get(a), row.cells.get(b));
    return [name, Number.isFinite(value) ? value : NaN];
  };
  return withCells(row, wanted.map(workedOut));
}

// `texts` maps fields to their cells. `where` names a cell, from its field and its position.
// `chosenDrive` is that of the rows that name none.
function readRows(texts, where, chosenDrive) {
  const numbers = [...texts].filter(([field]) => field.kind === "number");
  const mark = contents.decimal ?? usualMark(numbers.flatMap(([, own]) => own));
  const faults = [];
  const columns = [...texts].map(([field, own]) => {
    const refused = new Set();
    const refuse = (i, key, values) => {
      const fault = note(key, { text: own[i], ...values });
      if (!refused.has(i))
        faults.push({ field, i, text: note("inCell", { where: where(field, i), fault }) });
      refused.add(i);
      return NaN;
    };
    const cells = readColumn(field, own, mark, refuse);
    if (field.role === "target" && field.kind === "text") {
      const classes = field.labels.join(", ");
      cells.forEach((cell, i) => {
        if (cell !== "" && !field.labels.includes(cell)) refuse(i, "notClass", { classes });
      });
    }
    return [field.name, cells];
  });
  Refusal.ofAny(faults.sort((one, other) => one.i - other.i));
  const [point, drive] = [fieldFor("point"), fieldFor("drive")];
  return range(columns[0][1].length).map((i) => {
    const cells = new Map(columns.map(([name, own]) => [name, own[i]]));
    const field = point ?? drive;
    const coded = numbers
      .filter(([{ name }, own]) => isGap(cells.get(name)) && asWritten(own[i]))
      .map(([{ name }]) => name);
    if (!field) return { cells, coded, point: "" };
    const side = drive?.bySide && sideOf(texts.get(fieldFor("position"))[i]);
    const unnamed = () =>
      drive
        ? side || chosenDrive || onlyDrive(drive, targets[0].model, cells.get(contents.along))
        : point.needed
          ? ""
          : point.labels[0];
    cells.set(field.name, cells.get(field.name) || unnamed());
    return { cells, coded, point: cells.get(field.name) };
  });
}

// For each row: the assessment of a target, with the judgement of its limit if it has one.
function predictTarget(target, rows, limit) {
  const { classes } = target.model;
  const placeOf = (i) => (contents.along ? i : (rows[i].cells.get(contents.time) ?? i));
  const order = range(rows.length).sort((i, j) => placeOf(i) - placeOf(j));
  const measuredOf = (cell = "") =>
    cell === "" ? NaN : classes.length ? classes.indexOf(cell) : cell;
  const sorted = order.map((i) => ({
    ...rows[i],
    measured: measuredOf(rows[i].cells.get(target.name)),
  }));
  const assessed = assess(target.model, sorted);
  const judged = limit ? judge(target, assessed, limit) : [];
  const results = [];
  order.forEach((i, k) => (results[i] = { ...assessed[k], ...judged[k] }));
  return results;
}

// The columns that `geoml predict` would add, as [name, cells]. `results` has an entry a target.
function predictionColumns(results) {
  const columns = targets.flatMap(({ name, model: { classes } }, t) => {
    const rows = results[t];
    const label = (position) => classes[position] ?? "";
    const has = (key) => rows.some((row) => row[key] !== undefined);
    const own = [];
    const add = (ending, cellOf) => own.push([`${name}_${ending}`, rows.map(cellOf)]);
    if (classes.length) {
      add("predicted", (row) => label(row.predicted));
      if (has("probabilities")) {
        classes.forEach((each, k) => add(`p_${each}`, (row) => row.probabilities?.[k] ?? NaN));
        add("possible", (row) => classes.filter((_, k) => row.possible?.[k]).join("; "));
        if (contents.ordered) add("most_severe", (row) => label(row.upper));
      }
    } else {
      for (const key of ["predicted", "lower", "upper", "sd"].filter(has))
        add(key, (row) => row[key] ?? NaN);
    }
    if (has("finding")) {
      add("beyond_limit", (row) => row.finding !== "clear");
      add("p_beyond_limit", (row) => row.chance);
      add("limit_reason", (row) => (row.reason ? row.verdict : ""));
    }
    return own;
  });
  const flags = (key) => results[0].map((_, i) => flagged(results, i, key).join("; "));
  const filled = flags("blank").some(Boolean) ? [["filled_inputs", flags("blank")]] : [];
  return [...columns, ["outside_range", flags("outside")], ...filled];
}

// The inputs that any target marks on a row.
const flagged = (results, i, key) => [...new Set(results.flatMap((rows) => rows[i][key]))];

function predictPasted(text, limits, chosenDrive) {
  const table = readPasted(text);
  const cellsAt = (j) => table.lines.map(({ cells }) => cells[j] ?? "");
  const texts = new Map([...table.positions].map(([field, j]) => [field, cellsAt(j)]));
  // Times only put measurements in order, unless the model reads them.
  const measured = targets.some(({ field }) => texts.has(field));
  if (!measured && !fieldFor("time")?.needed) texts.delete(fieldFor("time"));
  const where = (field, i) =>
    note("rowAndColumn", { row: table.lines[i].number, heading: field.name });
  const lacking = derivedFields.filter((field) => !texts.has(field));
  const rows = readRows(texts, where, chosenDrive).map((row) => withDerived(row, lacking));
  return {
    ...table,
    workedOut: lacking.map(({ name }) => [name, rows.map((row) => row.cells.get(name))]),
    results: targets.map((target, t) => predictTarget(target, rows, limits[t])),
  };
}

// The pasted columns, less those of an earlier output, and then the predictions.
function asCsv({ names, lines, workedOut, results }, lang) {
  const added = predictionColumns(results);
  const isStale = (name) => [...rules.stale, ...added.map(([own]) => own)].includes(name);
  const given = names.map((name, j) => [name, lines.map(({ cells }) => cells[j] ?? "")]);
  const columns = [...given.filter(([name]) => !isStale(name)), ...workedOut, ...added];
  const written = (cell) => {
    if (typeof cell === "number") return Number.isNaN(cell) ? "" : cell;
    if (typeof cell === "boolean") return cell ? "True" : "False";
    // A spreadsheet would run such text as a formula. A plain signed number is harmless.
    const safe = say(cell, lang).replace(/^(?![+-][\d.,]+(?:e[+-]?\d+)?%?$)(?=[=+\-@])/i, "'");
    return `"${safe.replace(/"/g, '""')}"`;
  };
  const rows = [
    columns.map(([name]) => name),
    ...lines.map((_, i) => columns.map(([, cells]) => cells[i])),
  ];
  return `\ufeff${rows.map((row) => `${row.map(written).join(",")}\r\n`).join("")}`;
}
