// The page: what the user can type and choose, and when the results are worked out again.

const PAUSE_MILLISECONDS = 200; // after a key, before a curve is drawn or pasted rows are read
const [pointField, driveField] = [fieldFor("point"), fieldFor("drive")];
const inputFields = fields.filter((field) => field.role === "input");
const curveFields = [...inputFields, fieldFor("position")].filter((each) => each && !each.derived);

// What the training rows held in an input: at the point that is chosen, or else at the first.
function trainedColumn(field) {
  const ranges = targets.flatMap(({ model }) => [
    model.inputs(state.typed.get(pointField)),
    model.inputs(),
  ]);
  return ranges.find((own) => own.has(field.name))?.get(field.name);
}

function textBox(attributes, value, change) {
  const typing = { type: "text", autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  return html("input", {
    ...typing,
    ...attributes,
    value,
    oninput: (event) => change(event.target.value),
  });
}

function inputBox(field, n) {
  const [id, value, column] = [`input-${n}`, state.typed.get(field), trainedColumn(field)];
  const change = (text) => {
    state.typed.set(field, text);
    if (field === pointField || field === driveField) showPage();
    else showResults();
  };
  if (field.kind === "text") {
    const options = ["", ...(column?.categories ?? field.labels)].map((own) => [own, nameOf(own)]);
    if (field === driveField) options.push([NEW_DRIVE, note("newDrive")]);
    const label = field === driveField ? note("drive") : field.label;
    return labelled(id, label, menu({ id }, options, value, change));
  }
  // A phone's number pad has no minus sign, and none for per cent.
  const pad = column?.low >= 0 && !field.perCent && "decimal";
  return labelled(
    id,
    field.label,
    textBox({ id, inputmode: pad }, value, change),
    hintOf(field, column),
  );
}

function hintOf(field, column) {
  if (field.derived) {
    const [formula, a, b] = field.derived;
    return note("workedOut", { formula: formula.replace(/[ab]/g, (part) => ({ a, b })[part]) });
  }
  if (column) {
    const [low, high] = [column.low, column.high].map((end) => shownValue(end, field));
    return note("trainedOn", { low, high });
  }
  if (field.role !== "position") return !field.daysAUnit && "2020-02-01";
  const only = driveField.labels.length === 1 && driveField.labels[0];
  const [low, high] = targets[0].model.ends(state.typed.get(driveField) || only);
  return low !== undefined && note("measuredAt", { low, high });
}

function limitBox(target, t) {
  const { classes } = target.model;
  if (classes.length && !contents.ordered) return null;
  const id = `limit-${t}`;
  const change = (text) => {
    state.limits[t] = text;
    showResults();
  };
  const label = note("limitOf", { target: target.field.label });
  if (!classes.length)
    return labelled(id, label, textBox({ id }, state.limits[t], change), note("limitHint"));
  const options = ["", ...classes].map((name) => [name, nameOf(name)]);
  return labelled(
    id,
    label,
    menu({ id }, options, state.limits[t], change),
    note("classLimitHint"),
  );
}

const labelled = (id, label, control, hint) =>
  html(
    "div",
    { class: "field" },
    html("label", { for: id }, label),
    control,
    hint && html("small", {}, hint),
  );

function button(id, text, changeState, attributes = {}) {
  const onclick = () => {
    changeState();
    showPage();
    document.getElementById(id).focus();
  };
  return html("button", { id, onclick, ...attributes }, text);
}

const clearTyped = () => state.typed.forEach((_, field) => state.typed.set(field, ""));

function typingForm() {
  return [
    html("div", { class: "fields" }, [...state.typed.keys()].map(inputBox)),
    html("p", {}, button("clear", note("clearAll"), clearTyped)),
  ];
}

function pastingForm() {
  const columns = neededFields
    .filter((field) => !field.derived)
    .map((field) => field.name)
    .join(", ");
  const oninput = (event) => {
    state.pasted = event.target.value;
    showResults();
  };
  return [
    html("label", { for: "pasted" }, note("pasteHint", { columns })),
    html(
      "textarea",
      { id: "pasted", rows: 6, wrap: "off", spellcheck: "false", oninput },
      state.pasted,
    ),
    driveField && html("div", { class: "fields limits" }, inputBox(driveField, "drive")),
  ];
}

function showPage() {
  document.documentElement.lang = state.lang;
  const other = state.lang === "en" ? "zh" : "en";
  const tab = (id, pasting) =>
    button(id, note(id), () => (state.pasting = pasting), {
      "aria-pressed": String(state.pasting === pasting),
    });
  show(
    "language",
    button("translate", { en: "English", zh: "中文" }[other], () => (state.lang = other)),
  );
  show(
    "main",
    revive(contents.cautions).map((caution) => html("p", { class: "banner" }, caution)),
    html("nav", {}, tab("typeRow", false), tab("pasteRows", true)),
    !state.pasting && html("div", { id: "glance", "aria-hidden": "true" }),
    html(
      "div",
      { class: state.pasting ? "" : "beside" },
      html(
        "section",
        {},
        state.pasting ? pastingForm() : typingForm(),
        html("div", { class: "fields limits" }, targets.map(limitBox)),
      ),
      html(
        "section",
        { class: "answer" },
        html("div", { id: "results", "aria-live": "polite" }),
        html("div", { id: "curves" }),
      ),
    ),
    html(
      "footer",
      {},
      html("h3", {}, note("aboutModel")),
      revive(contents.facts).map((fact) => html("p", { class: "quiet" }, fact)),
    ),
  );
  showResults();
}

let waiting;

// What is slow waits for a pause in the typing. What it replaces goes at once, so is never stale.
function afterPause(id, build) {
  waiting = setTimeout(() => show(id, orRefusal(build)), PAUSE_MILLISECONDS);
}

function showResults() {
  keepState();
  clearTimeout(waiting);
  const curves = document.getElementById("curves");
  curves.style.minHeight = `${curves.offsetHeight}px`; // or the page would jump at each key
  show("curves");
  markBoxes({});
  const refused = (faults) => {
    markBoxes({ refused: faults.map(({ field }) => field) });
    if (!state.pasting) show("glance", html("div", { class: "mayExceed" }, faults[0].text));
    return faultList(faults);
  };
  show("results", orRefusal(state.pasting ? pastedResults : typedResults, refused));
}

// What `read` gives. If it is refused, its faults join the others.
const attempt = (read, faults, field) =>
  orRefusal(read, (own) => void faults.push(...own.map((fault) => ({ field, ...fault }))));

const readLimits = (faults) =>
  targets.map((target, t) =>
    attempt(() => readLimit(told(state.limits[t]), target), faults, target.field),
  );

function pastedResults() {
  const faults = [];
  const limits = readLimits(faults);
  Refusal.ofAny(faults);
  const drive = state.typed.get(driveField);
  if (state.pasted.trim())
    afterPause("results", () => resultsTable(predictPasted(state.pasted, limits, drive)));
}

function typedResults() {
  const faults = [];
  const texts = new Map(neededFields.map((field) => [field, [state.typed.get(field)]]));
  const read = () => readRows(texts, (field) => field.label, state.typed.get(driveField))[0];
  const typed = [...state.typed.values()].some((text) => text.trim()) && attempt(read, faults);
  const limits = readLimits(faults);
  Refusal.ofAny(faults);
  if (!typed) {
    show("glance", html("div", {}, note("start")));
    return html("p", { class: "quiet start" }, note("start"));
  }
  const untyped = derivedFields.filter((field) => !state.typed.get(field).trim());
  const row = withDerived(typed, untyped);
  const results = targets.map((target, t) => predictTarget(target, [row], limits[t]));
  markBoxes({ outside: flagged(results, 0, "outside"), row });
  show("glance", ...targets.map((target, t) => glanceAt(target, results[t][0])));
  afterPause("curves", () => curvesOf(row, limits));
  return targets.map((target, t) => resultCard(target, results[t][0]));
}

// Mark the boxes that are refused or outside the training range, and show what was worked out.
function markBoxes({ refused = [], outside = [], row }) {
  const boxes = [
    ...[...state.typed.keys()].map((field, n) => [field, `input-${n}`]),
    ...targets.map(({ field }, t) => [field, `limit-${t}`]),
  ];
  for (const [field, id] of boxes) {
    const box = document.getElementById(id);
    if (!box) continue;
    box.setAttribute("aria-invalid", refused.includes(field));
    box.parentNode.classList.toggle("outside", outside.includes(field.name));
    if (field.derived) box.placeholder = row ? shownValue(row.cells.get(field.name), field) : "";
  }
}

// The setting starts as the one number that is left blank, as if to ask for it, or else the first.
function variedIn(row) {
  const numbers = curveFields.filter((field) => field.kind === "number");
  const blank = numbers.filter((field) => isGap(row.cells.get(field.name)));
  return curveFields[state.varied] ?? (blank.length === 1 ? blank : [...numbers, ...curveFields])[0];
}

function curvesOf(row, limits) {
  const varied = variedIn(row);
  if (!varied) return null;
  const choose = (n) => {
    state.varied = Number(n);
    keepState();
    show(
      "curves",
      orRefusal(() => curvesOf(row, limits)),
    );
    document.getElementById("varied")?.focus();
  };
  const options = curveFields.map((field, n) => [n, field.label]);
  const width = document.getElementById("curves").clientWidth;
  const clear = clearSettings(row, varied, limits);
  const [finding, words] = clear ? rangeInWords(clear, varied) : [];
  // Whoever leaves the setting blank is asking for its range.
  if (clear && !clear.doubt && isGap(row.cells.get(varied.name)))
    show("glance", html("div", { class: finding }, html("b", {}, words)));
  return [
    labelled(
      "varied",
      note("against"),
      menu({ id: "varied" }, options, curveFields.indexOf(varied), choose),
    ),
    clear && html("p", { id: "setting", class: `finding ${finding}` }, words),
    targets.map((target, t) =>
      curve(target, row, varied, limits[t], clear?.stretches ?? [], width),
    ),
    html("p", { class: "quiet" }, note("curveHint")),
  ];
}

showPage();
