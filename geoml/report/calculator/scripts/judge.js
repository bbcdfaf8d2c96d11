// geoml/data/limit.py and geoml/apply/{broken_band,judge,latest_ring}.py: whether a row is clear.

// The values from `low` to `high` are allowed. Classes go by their position.
function readLimit(text, { model: { classes }, field }) {
  if (!text.trim()) return null;
  if (classes.length) {
    const words = note("milderThan", { name: nameOf(text) });
    return { words, low: -Infinity, high: classes.indexOf(text) - 0.5 };
  }
  const { low, high, unit } = parseLimit(text);
  if (field.perCent && unit !== "%") throw new Refusal("limitInPerCent");
  if (unit === "%" && !field.perCent && field.unit !== "%") throw new Refusal("badLimit", { text });
  if (unit !== "%" && conflicts(unit, field))
    throw new Refusal("otherUnit", { text, unit: field.unit });
  const scale = field.perCent ? 100 : 1;
  return { words: limitInWords(low, high, unit), low: low / scale, high: high / scale };
}

function parseLimit(text) {
  for (const [form, pattern] of Object.entries(rules.limitForms)) {
    const match = new RegExp(`^${pattern}$`, "i").exec(plain(text).replace(/\s+/g, " "));
    if (!match) continue;
    const [, first, firstUnit, second, secondUnit] = match;
    let [low, high] = [Number(first || -Infinity), Number(second || Infinity)];
    if (form === "size") [low, high] = [-Math.abs(low), Math.abs(low)];
    if (form === "sides") [low, high] = ascending([low, high]);
    const oneUnit = !firstUnit || !secondUnit || firstUnit === secondUnit;
    if (low <= high && [low, high].some(Number.isFinite) && oneUnit)
      return { low, high, unit: firstUnit || secondUnit || "" };
  }
  throw new Refusal("badLimit", { text });
}

function limitInWords(low, high, unit) {
  const shown = (end) => (unit === "%" ? `${end}%` : `${end} ${unit}`.trim());
  if (high === Infinity) return note("atLeast", { value: shown(low) });
  if (low === -Infinity) return note("atMost", { value: shown(high) });
  if (low === -high) return note("eitherWay", { value: shown(high) });
  return note("fromTo", { low, high: shown(high) });
}

// The verb for breaking a limit. A lower end under zero caps a size, and so is exceeded.
const breachOf = ({ low, high }) =>
  note(high === Infinity ? "fallBelow" : low >= 0 ? "exceedOrFallBelow" : "exceed");

// Whether every training measurement kept to a limit.
const neverBroken = ({ measured }, limit) =>
  measured.length > 0 && measured[0] >= limit.low && measured[1] <= limit.high;

function judge(target, assessed, limit) {
  const passed = (lower, upper) => lower < limit.low || upper > limit.high;
  const hasFloor = limit.high === Infinity || limit.low >= 0;
  const breach = (lower, upper, above, below) =>
    hasFloor && lower < limit.low && upper <= limit.high
      ? ["mayExceed", note(below), true, "mayFallBelow"]
      : ["mayExceed", note(above), passed(lower, upper)];
  const broken = bandIsBroken(target, assessed);
  // On a drive, what one row of a ring has measured holds for its other rows too.
  const ringOf = (row, i) => (contents.along ? `${row.point}/${row.cells.get(contents.along)}` : i);
  const beyond = new Map();
  assessed.forEach((row, i) => {
    if (passed(row.measured, row.measured)) beyond.set(ringOf(row, i), row.measured);
  });
  const isRead = (row) => !Number.isNaN(row.measured) || row.coded.includes(target.name);
  const read = contents.along ? assessed.filter(isRead) : [];
  const latest = new Map(read.map((row) => [row.point, row]));
  return assessed.map((row, i) => {
    const measured = beyond.get(ringOf(row, i)) ?? NaN;
    const doubts = contradictedRatios(row.cells).map((column) => note("contradicted", { column }));
    if (groundIsWorse(target.latestRings, row, passed)) doubts.push(note("worseGround"));
    const last = latest.get(row.point);
    if (target.lacksInput.includes(row.point) || last?.blank.length)
      doubts.unshift(note("lacksInput"));
    if (target.held.includes(row.point) || Number.isNaN(last?.measured))
      doubts.unshift(note("held"));
    // Outside the training range an interval proves nothing either way, so that doubt comes first.
    const grounds = [
      breach(measured, measured, "measuredAbove", "measuredBelow"),
      ...row.doubts.map((reason) => ["cannotTell", reason, true]),
      breach(row.predicted, row.predicted, "predictedAbove", "predictedBelow"),
      breach(row.lower, row.upper, "intervalAbove", "intervalBelow"),
      ...row.blank.map((column) => ["cannotTell", note("blankInput", { column }), true]),
      ["cannotTell", note("bandBroken"), broken[i]],
      ...doubts.map((reason) => ["cannotTell", reason, true]),
    ];
    const [finding, reason, , wording] = grounds.find(([, , holds]) => holds) ?? ["clear", null];
    const verdict = note(wording ?? finding, { reason });
    // Where geoml cannot tell, a small probability would read as a promise.
    const unsure = finding === "cannotTell" || row.blank.length || doubts.length;
    const chance = unsure ? NaN : target.model.chanceBeyond(row, limit);
    return { finding, reason, verdict, limit, chance };
  });
}

// Whether the latest measurement, carried over to this ring's inputs, contradicts an all-clear.
function groundIsWorse(check, { cells, point, predicted }, passed) {
  if (!check?.drives.has(point)) return false;
  const { encoder, centre, spread, weights, error, drives } = check;
  const place = cells.get(contents.along);
  const level = drives.get(point).find(([low, high]) => low < place && place < high)?.[2] ?? NaN;
  const z = encoder.encode(cells).map((x, j) => (x - centre[j]) / spread[j]);
  const carried = level + dot([...z, ...z.map((each) => each ** 2)], weights);
  const disagrees = Math.abs(carried - predicted) > error;
  return disagrees && passed(carried - error, carried + error);
}

// geoml/features/rockburst.py: the columns of ratios that differ from what the stresses give.
function contradictedRatios(cells) {
  const columns = rules.stressColumns;
  const given = (key) => cells.get(columns[key]) ?? NaN;
  const { SCF, B1, B2 } = stressRatios(...["tangential", "compressive", "tensile"].map(given));
  const differs = (key) => (value) =>
    Math.abs(given(key) - value) > rules.ratioRounding * (1 + Math.abs(value));
  return Object.entries({ scf: [SCF], b1: [B1, B2], b2: [B1, B2] })
    .filter(([key, allowed]) => allowed.every(differs(key)))
    .map(([key]) => columns[key]);
}

// For each row, whether the measurements up to its own show that the intervals no longer hold.
function bandIsBroken({ model, earlierMisses }, assessed) {
  if (!model.level) return assessed.map(() => false);
  const misses = assessed.map((row) => missOf(row, model.classes.length > 0));
  const tooManyOf = (some) => tooMany(sum(some.map((m) => m.missed)), some.length, model.level);
  if (!contents.inOrder) {
    // Cases in no order speak for each other.
    const measured = misses.filter(Boolean);
    const recent = tail([...earlierMisses, ...measured], Math.max(rules.many, measured.length));
    const far = recent.filter((miss) => miss.far).length;
    const all = tooManyOf(recent) || tooMany(far, recent.length, rules.notFar);
    return misses.map((miss) => all || Boolean(miss?.far));
  }
  const seen = [...earlierMisses];
  return assessed.map(({ point }, i) => {
    if (misses[i]) seen.push(misses[i]);
    const own = seen.filter((miss) => miss.point === point);
    const wary = tail(own, rules.waryReadings).some((miss) => miss.far);
    return wary || [rules.few, rules.many].some((count) => tooManyOf(tail(own, count)));
  });
}

function missOf({ point, measured, lower, upper }, classes) {
  const excess = Math.max(lower - measured, measured - upper) - 1e-9 * Math.abs(measured);
  const far = excess > (classes ? 1 : (upper - lower) / 2);
  return Number.isNaN(excess) ? null : { point, missed: Number(excess > 0), far };
}

// Whether intervals that should hold a share `level` have clearly missed more often.
function tooMany(misses, count, level) {
  if (misses <= (1 - level + rules.shortfall) * count) return false;
  let [logWays, chance] = [0, 0];
  for (let k = 1; k <= count; k++) {
    logWays += Math.log((count - k + 1) / k);
    const logChance = logWays + k * Math.log(1 - level) + (count - k) * Math.log(level);
    if (k >= misses) chance += Math.exp(logChance);
  }
  return chance < 0.999 * rules.byChance;
}
