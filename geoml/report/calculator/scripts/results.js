// What is said of one typed row, and of pasted rows.

const shownPrediction = (row, { model, field }) =>
  model.classes.length
    ? nameOf(model.classes[row.predicted] ?? "–")
    : shownResult(row.predicted, field);

const listed = (headings) => (headings.length ? joined(headings.map(nameOf)) : "");
const chanceHeading = (limit) => note("chanceBeyond", { breach: breachOf(limit) });

const limitWarning = (target, limit) =>
  limit &&
  neverBroken(target, limit) &&
  html("p", { class: "banner" }, note("neverBroken", { breach: breachOf(limit) }));

// One line that stays in view on a phone, where the card lies under the form.
const glanceAt = (target, row) =>
  html(
    "div",
    { class: row.finding ?? (row.doubts.length || row.blank.length ? "cannotTell" : "") },
    note("about", { subject: target.field.label, text: shownPrediction(row, target) }),
    html("b", {}, row.verdict ?? row.doubts[0]),
  );

// The interval, or the classes that cannot be ruled out.
function shownInterval(row, { model, field }) {
  if (model.classes.length)
    return listed(model.classes.filter((_, k) => row.possible?.[k])) || "–";
  const [low, high] = [row.lower, row.upper].map((end) => shownResult(end, field));
  return Number.isNaN(row.upper) ? "–" : note("fromTo", { low, high });
}

const intervalHeading = ({ model }) =>
  model.classes.length ? note("notRuledOut") : note("interval", { level: shownLevel(model.level) });

const pair = (term, value) => html("div", {}, html("dt", {}, term), html("dd", {}, value));

function resultCard(target, row) {
  const { model, field } = target;
  const { outside, blank } = row;
  // The range has a banner of its own, and classes have their probabilities for an interval.
  const covered = ["outsideRange", ...(row.probabilities ? ["noInterval"] : [])];
  const doubts = row.doubts.filter((doubt) => !covered.includes(doubt.key) && doubt !== row.reason);
  return html(
    "article",
    {},
    html("h3", {}, field.label),
    html("p", { class: "prediction" }, shownPrediction(row, target)),
    html(
      "dl",
      {},
      model.level && pair(intervalHeading(target), shownInterval(row, target)),
      row.probabilities?.map((chance, k) =>
        pair(note("chanceOf", { name: nameOf(model.classes[k]) }), shownChance(chance)),
      ),
      row.finding && pair(chanceHeading(row.limit), shownChance(row.chance)),
    ),
    row.finding && html("p", { class: `finding ${row.finding}` }, row.verdict),
    limitWarning(target, row.limit),
    outside.length &&
      html("p", { class: "banner" }, note("outsideInputs", { inputs: listed(outside) })),
    blank.length &&
      html("p", { class: "banner" }, note("blankInputs", { inputs: listed(blank) })),
    doubts.map((doubt) => html("p", { class: "banner" }, doubt)),
  );
}

function resultsTable(predicted) {
  const { names, lines, results, unnamed, workedOut } = predicted;
  const cell = (kind, text) => html("td", { class: kind }, text);
  const columns = targets.flatMap((target, t) => {
    const rows = results[t];
    const judged = rows[0].finding;
    return [
      [target.field.label, (i) => cell("predicted", shownPrediction(rows[i], target))],
      judged && [note("limit"), (i) => cell(`words ${rows[i].finding}`, rows[i].verdict)],
      target.model.level && [
        intervalHeading(target),
        (i) => cell("", shownInterval(rows[i], target)),
      ],
      judged && [chanceHeading(rows[0].limit), (i) => cell("", shownChance(rows[i].chance))],
    ].filter(Boolean);
  });
  for (const key of ["outside", "blank"]) {
    const inputs = (i) => listed(flagged(results, i, key));
    if (lines.some((_, i) => inputs(i)))
      columns.push([note(key), (i) => cell(inputs(i) && "words cannotTell", inputs(i))]);
  }
  const given = names.map((name, j) => [name, (i) => cell("given", lines[i].cells[j])]);
  const ids = given.filter((_, j) => identifies(predicted, j));
  const numbers = [note("row"), (i) => cell("given", String(lines[i].number))];
  const rest = given.filter((column) => !ids.includes(column));
  const all = [...(ids.length ? ids : [numbers]), ...columns, ...rest];
  const added = listed(workedOut.map(([name]) => name));
  return [
    unnamed && html("p", { class: "banner" }, note("takenInOrder", { columns: names.join(", ") })),
    added && html("p", { class: "quiet" }, note("addedColumns", { columns: added })),
    targets.map((target, t) => [
      results[t][0].finding && html("p", {}, tally(target, results[t])),
      limitWarning(target, results[t][0].limit),
    ]),
    html(
      "p",
      {},
      html(
        "button",
        { id: "save", onclick: () => save(asCsv(predicted, state.lang)) },
        note("save"),
      ),
    ),
    html(
      "div",
      { class: "wide" },
      html(
        "table",
        {},
        html(
          "tr",
          {},
          all.map(([heading]) => html("th", {}, heading)),
        ),
        lines.map((_, i) =>
          html(
            "tr",
            {},
            all.map(([, cellOf]) => cellOf(i)),
          ),
        ),
      ),
    ),
  ];
}

// Whether a pasted column tells the rows apart: the config's id, a place or a time, or else a first
// column that the model does not read.
function identifies({ names, positions }, j) {
  const role = [...positions].find(([, at]) => at === j)?.[0].role;
  if (contents.ids.some((id) => folded(id) === folded(names[j]))) return true;
  return role ? !["input", "target"].includes(role) : j === 0;
}

function tally(target, rows) {
  const count = (finding) => rows.filter((row) => row.finding === finding).length;
  const counts = {
    beyond: count("mayExceed"),
    unknown: count("cannotTell"),
    clear: count("clear"),
    breach: breachOf(rows[0].limit),
  };
  return note("about", {
    subject: target.field.label,
    text: note("tally", { rows: rows.length, limit: rows[0].limit.words, ...counts }),
  });
}

function save(csv) {
  const href = URL.createObjectURL(new Blob([csv], { type: "text/csv" }));
  html("a", { href, download: "predictions.csv" }).click();
}
