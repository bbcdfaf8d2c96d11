// Rows that were copied from a spreadsheet, as the texts of each column that the model reads.

const MOST_PASTED_ROWS = 2000;
const MOST_TITLE_ROWS = 10; // above the column names

// Cells between tabs, as a spreadsheet copies them; or between semicolons or commas.
function splitCells(text, columns) {
  const separator = [..."\t;,"].find(
    (mark) => text.includes(mark) && (mark === "\t" || columns > 1),
  );
  const end = `${separator ?? "\t"}\n`;
  const cell = new RegExp(`(?:"((?:[^"]|"")*)"(?=[${end}])|([^${end}]*))([${end}])`, "g");
  const lines = [[]];
  for (const [, quoted, bare, after] of `${text.replace(/\r\n?/g, "\n")}\n`.matchAll(cell)) {
    last(lines).push((quoted?.replace(/""/g, '"') ?? bare).replace(/\s+/g, " ").trim());
    if (after === "\n") lines.push([]);
  }
  return lines
    .map((cells, i) => ({ cells, number: i + 1 }))
    .filter(({ cells }) => cells.some(Boolean));
}

// `Depth (m)`, `Depth [m]` or `Depth/m` as the quantity and its unit.
function splitUnit(name) {
  const [, quantity, bracketed, slashed] =
    /^(.+?)(?:[([](.+)[)\]]|\/(.+))$/.exec(folded(name)) ?? [];
  const unit = bracketed ?? slashed;
  return unit && UNIT.test(unit) ? { quantity, unit } : { quantity: folded(name), unit: "" };
}

// The positions of the names that mean a field: exactly; or but for case, spacing and unit.
function meaning(field, names) {
  const keys = [plain, folded, (name) => splitUnit(name).quantity];
  const taken = (name) =>
    fields.some((other) => other !== field && plain(other.name) === plain(name));
  const matches = (key) => (j) => key(names[j]) === key(field.name) && !taken(names[j]);
  return (
    keys.map((key) => range(names.length).filter(matches(key))).find((found) => found.length) ?? []
  );
}

// Gives the column names, the lines of data, and for each field that is there its position.
function readPasted(text) {
  const lines = splitCells(text, neededFields.length);
  const named = lines
    .slice(0, MOST_TITLE_ROWS)
    .map(({ cells }) => neededFields.filter((field) => meaning(field, cells).length).length);
  const table =
    most(named) > 0 ? underNames(lines.slice(named.indexOf(most(named)))) : inOrder(lines);
  if (!table.lines.length) throw new Refusal("noRows");
  if (table.lines.length > MOST_PASTED_ROWS)
    throw new Refusal("tooManyRows", { most: MOST_PASTED_ROWS });
  return table;
}

function inOrder(lines) {
  const names = neededFields.map((field) => field.name);
  if (lines.some(({ cells }) => cells.length !== names.length)) {
    throw new Refusal("noNames", { columns: names.join(", ") });
  }
  return {
    names,
    lines,
    positions: new Map(neededFields.map((field, j) => [field, j])),
    unnamed: true,
  };
}

function underNames([{ cells: names }, ...lines]) {
  const found = fields.map((field) => [field, meaning(field, names)]);
  const lacking = found
    .filter(([field, at]) => field.needed && !field.derived && !at.length)
    .map(([field]) => field.name);
  if (lacking.length) throw new Refusal("lacksColumns", { columns: lacking.join(", ") });
  const twice = found.find(([, at]) => at.length > 1);
  if (twice) throw new Refusal("columnTwice", { heading: twice[0].name });
  const long = lines.find(({ cells }) => cells.slice(names.length).some(Boolean));
  if (long) throw new Refusal("longRow", { row: long.number });

  const positions = new Map(
    found.filter(([, at]) => at.length).map(([field, at]) => [field, at[0]]),
  );
  const unitBelow = (j) => folded(lines[0]?.cells[j] ?? "").replace(/^[([](.*)[)\]]$/, "$1");
  const below = [...positions]
    .filter(([field]) => field.kind === "number")
    .map(([, j]) => unitBelow(j));
  const hasUnits = below.some((unit) => UNIT.test(unit)) && !below.some((unit) => asWritten(unit));
  const faults = [];
  for (const [field, j] of positions) {
    const units = [
      splitUnit(names[j]).unit,
      hasUnits && UNIT.test(unitBelow(j)) ? unitBelow(j) : "",
    ];
    if (units.some((unit) => conflicts(unit, field))) {
      faults.push({ text: note("columnUnit", { heading: names[j], unit: field.unit }) });
    }
  }
  Refusal.ofAny(faults);
  return { names, lines: lines.slice(hasUnits ? 1 : 0), positions };
}
