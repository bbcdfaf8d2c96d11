// geoml/models/drive/model.py. A row's `point` is its drive.

const NEW_DRIVE = "(new)";

forms.DriveModel = (fields) => {
  const { by_drive: drives, encoder, ranges, features } = fields;
  const base = modelOf(fields);
  const driveOf = (row) => drives.get(row.point) ?? drives.get(null);
  const placeOf = (row) => row.cells.get(contents.along);

  function outputsOf(row) {
    if (Number.isNaN(placeOf(row))) return { point: row.point, predicted: NaN };
    const { predictor, widening } = driveOf(row);
    const ring = [...encoder.encode(row.cells), placeOf(row)];
    return { point: row.point, ...base.readOutputs(predictor(ring)), scale: widening(ring)[0] };
  }

  return {
    ...base,
    inputs: () => ranges.columns,
    // The positions of a drive's first and latest measurement, if it has any.
    ends: (point) => driveOf({ point }).ends,
    predict: (rows) => (features?.derive(rows) ?? rows).map(outputsOf),
    doubts: (rows) => [
      [note("blankPosition"), rows.map((row) => Number.isNaN(placeOf(row)))],
      [note("unmeasuredDrive"), rows.map((row) => !drives.has(row.point))],
      [note("tooFar"), rows.map((row) => driveOf(row).distance([placeOf(row)])[0] >= rules.tooFar)],
      ...(features?.doubts(rows) ?? []),
    ],
  };
};

// The drive of a row that names none. `geoml predict` tells it from all the rings that it knows.
// Without those, it is clear only past the beginning of the one drive that there is.
function onlyDrive(field, model, position) {
  const [start, end] = model.ends(field.labels[0]);
  if (field.labels.length > 1 || (position - start) / (end - start) < rules.beginning) {
    throw new Refusal("whichDrive");
  }
  return field.labels[0];
}
