// geoml/apply/assessment.py: predictions, with all that limits how far they can be trusted.

function assess(model, rows) {
  const names = [...model.inputs().keys()];
  const blankOf = rows.map((row) => names.filter((name) => isGap(row.cells.get(name))));
  const empty = blankOf.map((blank) => blank.length > 0 && blank.length === names.length);
  const tried = withBlanksTried(
    model,
    rows,
    blankOf.map((own, i) => (empty[i] ? [] : own)),
  );
  const outsideOf = rows.map(({ cells, point }) =>
    names.filter((name) => model.inputs(point).get(name)?.outside(cells.get(name))),
  );
  const modelDoubts = model.doubts(rows.map((row, i) => ({ ...row, outside: outsideOf[i] })));

  return model.predict(rows).map((made, i) => {
    const { cells, point, measured, coded = [] } = rows[i];
    const said = empty[i] ? { point, predicted: NaN, lower: NaN, upper: NaN } : made;
    const every = [said, ...tried[i]];
    const ends = (end) => known(every.map((each) => each[end]));
    const lower = ends("lower").length ? least(ends("lower")) : NaN;
    const upper = ends("upper").length ? most(ends("upper")) : NaN;
    const outside = outsideOf[i];
    const doubts = [
      [note("everyInputBlank"), empty[i]],
      ...modelDoubts.map(([reason, marks]) => [reason, marks[i]]),
      ...outside.map((column) => [note("outsideRange", { column }), true]),
      [note("gapCode"), coded.length > 0],
      [note("onlyRepeats"), model.repeatedSettings?.every((own) => differ(names, own, cells))],
      [note("noPrediction"), Number.isNaN(said.predicted)],
      [note("noInterval"), Number.isNaN(upper)],
    ];
    return {
      ...said,
      lower,
      upper,
      possible: said.possible?.map((_, k) => every.some((each) => each.possible?.[k])),
      cells,
      measured,
      coded,
      outside,
      blank: blankOf[i],
      // Why the interval cannot be relied on, the weightiest reason first.
      doubts: doubts.filter(([, holds]) => holds).map(([reason]) => reason),
    };
  });
}

const differ = (names, one, other) =>
  names.some((name) => {
    const [a, b] = [one.get(name), other.get(name)];
    return typeof a === "number" ? !(Math.abs(a - b) <= 1e-10 * Math.abs(a)) : a !== b;
  });

// For each row, its predictions with its blank inputs set across their training ranges.
function withBlanksTried(model, rows, blankOf) {
  const tried = rows.map(() => []);
  const names = [...model.inputs().keys()];
  const shown = range(rows.length).filter((i) => model.usesNeighbours || blankOf[i].length);
  const filled = (i, shares) => {
    const ranges = model.inputs(rows[i].point).size ? model.inputs(rows[i].point) : model.inputs();
    const valueOf = (name) => [name, ranges.get(name).at(shares[names.indexOf(name)])];
    return withCells(rows[i], blankOf[i].map(valueOf));
  };
  for (const shares of blankOf.some((blank) => blank.length) ? rules.hypercube : []) {
    model.predict(shown.map((i) => filled(i, shares))).forEach((said, k) => {
      if (blankOf[shown[k]].length) tried[shown[k]].push(said);
    });
  }
  return tried;
}
