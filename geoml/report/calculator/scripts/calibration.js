// geoml/evaluation/{bands,probabilities}.py: the distribution round a prediction.

const wholeAbove = (value) => Math.ceil(Number(value.toFixed(9)));
const rowsNeeded = (level) => wholeAbove(level / (1 - level));
const hasTwoTails = (errors, level) => errors.length >= 3 * rowsNeeded((1 + level) / 2);

function conformalQuantile(scores, level) {
  const rank = wholeAbove((scores.length + 1) * level);
  return rank <= scores.length ? ascending(scores)[rank - 1] : NaN;
}

function conformalBounds(errors, level, symmetric) {
  if (!symmetric && hasTwoTails(errors, level)) {
    const [ordered, ranks] = [ascending(errors), range(errors.length)];
    const at = (share) => interpolate(share * (errors.length + 1) - 1, ranks, ordered);
    return [at((1 - level) / 2), at((1 + level) / 2)];
  }
  const reach = conformalQuantile(errors.map(Math.abs), level);
  return [-reach, reach];
}

// A function that gives the probability that a new error is below a value.
function shareBelow(errors) {
  const ordered = ascending(errors);
  const ranks = ordered.map((_, i) => (i + 1) / (ordered.length + 1));
  const largest = most(ordered.map(Math.abs)) + 1e-12;
  const beyond = (past) => ranks[0] * (1 + past / largest) ** -rules.tailPower;
  return (value) => {
    if (Math.abs(value) === Infinity) return Number(value > 0);
    let share = interpolate(value, ordered, ranks);
    if (value < ordered[0]) share = beyond(ordered[0] - value);
    if (value > last(ordered)) share = 1 - beyond(value - last(ordered));
    return Math.min(Math.max(share, rules.leastChance), 1 - rules.leastChance);
  };
}

// A function that works each answer out only once.
function remembering(answer) {
  const answers = new Map();
  return (...keys) => {
    const key = JSON.stringify(keys);
    if (!answers.has(key)) answers.set(key, answer(...keys));
    return answers.get(key);
  };
}

forms.ErrorSize =
  ({ usual, centre, slope }) =>
  (predicted) =>
    Math.max(usual + slope * (Math.abs(predicted) - centre), rules.narrowest * usual);

// A new error is one of the `scores`, times the `sizeOf` what was said.
function band(scores, sizeOf, logged, symmetric, shift = 0) {
  const log = (value) => Math.sign(value) * Math.log1p(Math.abs(value) / shift);
  const exp = (value) => Math.sign(value) * Math.expm1(Math.abs(value)) * shift;
  const there = (value) => (logged ? Math.log(Math.max(value, 0)) : shift ? log(value) : value);
  const back = (value) => (logged ? Math.exp(value) : shift ? exp(value) : value);
  const bounds = remembering((level) => conformalBounds(scores, level, symmetric));
  const mirrored = symmetric || !hasTwoTails(scores, rules.usualLevel);
  const below = shareBelow(mirrored ? [...scores, ...scores.map((score) => -score)] : scores);
  return {
    columns(said, level) {
      const [low, high] = bounds(level);
      const end = (reach) => back(there(said.predicted) + sizeOf(said) * reach);
      return { lower: end(Math.min(low, 0)), upper: end(Math.max(high, 0)) };
    },
    chanceBelow: (said, value) => below((there(value) - there(said.predicted)) / sizeOf(said)),
  };
}

forms.Bands = ({ sizes, scores, logged, symmetric, shift }) => {
  const keyOf = ({ point }) => (scores.has("") ? "" : point);
  const sizeOf = (said) =>
    sizes.get(keyOf(said))(logged ? Math.log(said.predicted) : said.predicted) * (said.scale ?? 1);
  const bands = new Map(
    [...scores].map(([point, own]) => [point, band(own, sizeOf, logged, symmetric, shift)]),
  );
  return {
    columns: (said, level) => bands.get(keyOf(said))?.columns(said, level),
    chanceBelow: (said, value) => bands.get(keyOf(said)).chanceBelow(said, value),
  };
};

forms.ClassCalibration = ({ ordered, sharpness, chances, logged }) => {
  const logit = (score) =>
    logged ? Math.log(Math.max((score + 1) / 2, rules.smallestShare)) : score;
  const probabilities = (scores) => softmax(scores.map((score) => sharpness * logit(score)));
  const floors = remembering((level) =>
    chances.map((own) => {
      const floor = -conformalQuantile(
        own.map((chance) => -chance),
        level,
      );
      return Math.min(Number.isNaN(floor) ? least(own) : floor, 1 - level);
    }),
  );
  return {
    columns({ scores, predicted }, level) {
      const found = probabilities(scores);
      const kept = (p, k) => p >= floors(level)[k] || p === most(found) || k === predicted;
      const possible = found.map(kept);
      const ends = { lower: possible.indexOf(true), upper: possible.lastIndexOf(true) };
      return { probabilities: found, possible, ...(ordered ? ends : {}) };
    },
    chanceBelow: ({ scores }, value) => sum(probabilities(scores).filter((_, k) => k < value)),
  };
};
