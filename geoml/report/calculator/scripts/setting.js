// The values of one input at which a typed case is clear of every limit.

const SETTINGS_TRIED = 300; // at most; they are round numbers, so that they can be shown as they are

// The values that an input took in training, or the stretch of a drive that has measurements.
const spanOf = (model, row, field) =>
  field.role === "position" ? stretchOf(model, row.point) : model.inputs(row.point).get(field.name);

// From a drive's first measurement to a tenth of its length after the latest.
function stretchOf(model, drive) {
  const [start, end] = model.ends(drive);
  const reach = [start, end + (end - start) / 10];
  return start === end ? null : { low: least(reach), high: most(reach) };
}

// The case with one input changed, and with it the inputs that follow from that one.
function withSetting(row, field, value) {
  const following = derivedFields.filter(({ derived }) => derived.includes(field.name, 1));
  return withDerived(withCells(row, [[field.name, value]]), following);
}

// The unbroken stretches of clear values, as [lowest, highest], or else the clear categories.
// Each value goes before the same judge as a typed one. `doubt` is why there are none, if the
// judge could tell at no value.
function clearSettings(row, field, limits) {
  const limited = range(targets.length).filter((t) => limits[t]);
  const span = limited.length && spanOf(targets[limited[0]].model, row, field);
  if (!span || field.role !== "input") return null;
  const { categories, low, high } = span;
  const values = categories ?? (low < high ? ticks(low, high, SETTINGS_TRIED) : [low]);
  const objection = (value) =>
    limited
      .map((t) => predictTarget(targets[t], [withSetting(row, field, value)], limits[t])[0])
      .find(({ finding }) => finding !== "clear");
  // A blank among the other inputs keeps every value from being clear, and is slow to judge.
  const [blank] = objection(values[0])?.blank ?? [];
  if (blank) return { stretches: [], doubt: note("blankInput", { column: blank }) };
  const objections = values.map(objection);
  const stretches = [];
  values.forEach((value, k) => {
    if (objections[k]) return;
    if (categories || !k || objections[k - 1]) stretches.push([value, value]);
    last(stretches)[1] = value;
  });
  const undecided = objections.every((found) => found?.finding === "cannotTell");
  return { stretches, doubt: undecided && objections[0].reason };
}

// The range in words, with the finding that gives it its colour.
function rangeInWords({ stretches, doubt }, field) {
  const shown = (value) => nameOf(shownValue(value, field, 10));
  const settings = stretches.map(([low, high]) =>
    low === high ? shown(low) : note("fromTo", { low: shown(low), high: shown(high) }),
  );
  return doubt
    ? ["cannotTell", note("cannotTell", { reason: doubt })]
    : settings.length
      ? ["clear", note("clearAt", { input: field.label, settings: joined(settings) })]
      : ["mayExceed", note("neverClear", { input: field.label })];
}
