// geoml/reading: typed text as numbers, labels and times. What is unclear is refused, not guessed.

const plain = (text) =>
  text
    .normalize("NFKC")
    .replace(/[−–—‐‑]/g, "-")
    .replace(/’/g, "'")
    .trim();
const folded = (text) => plain(text).replace(/\s/g, "").toLowerCase();
const isBlank = (text) => rules.gaps.includes(text.trim().toLowerCase());
const shifted = (value, factor) => Number((value * factor).toFixed(13));
const swapMarks = (text) => text.replace(/[.,]/g, (mark) => (mark === "." ? "," : "."));

// Written for a decimal point; a number with a decimal comma has its marks swapped first.
const NUMBER =
  /^'?([+-]? ?(?:(?:[1-9]\d{0,2}(?:[, ']\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?) ?([^\d.,].*)?$/i;
const UNIT = new RegExp(`^(?:${rules.unit})$`, "i");
const DATE = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[ T](\d\d?):(\d\d)(?::(\d\d))?)?$/;
const MILLISECONDS_A_DAY = 864e5;

function asWritten(text, mark) {
  const signed = plain(text).replace(/^\((\d.*)\)$/, "-$1"); // as accounts write it
  const [, digits, unit = ""] = NUMBER.exec(mark === "comma" ? swapMarks(signed) : signed) ?? [];
  const value = Number(digits?.replace(/[, ']/g, ""));
  return Number.isFinite(value) && (!unit || UNIT.test(folded(unit))) ? { value, unit } : null;
}

// The decimal mark of some cells, if they show one and not the other.
function usualMark(texts) {
  const proves = (mark, other) =>
    texts.some((text) => asWritten(text, mark) && !asWritten(text, other));
  const [point, comma] = [proves("point", "comma"), proves("comma", "point")];
  return point === comma ? null : point ? "point" : "comma";
}

// A column of cells, typed. `refuse(i, key, values)` notes a cell's fault, and returns NaN.
function readColumn(field, texts, mark, refuse) {
  const read = { number: readNumbers, text: readLabels, time: readTimes, position: readPositions }[
    field.kind
  ];
  return read(field, texts, refuse, mark);
}

function readNumbers(field, texts, refuse, mark) {
  const written = texts.map((text, i) => {
    if (field.zeroIfBlank && /^[-/]*$/.test(plain(text))) return { value: 0, unit: "" };
    if (isBlank(text) || rules.noNumber.includes(text.trim().toLowerCase())) return { value: NaN };
    const [point, comma] = [asWritten(text, "point"), asWritten(text, "comma")];
    if (!point && !comma) return { value: refuse(i, "notNumber") };
    if (point && comma && !mark && plain(text).includes(",")) refuse(i, "unclearMark");
    const number = mark === "comma" ? (comma ?? point) : (point ?? comma);
    if (number.unit !== "%" && conflicts(number.unit, field))
      refuse(i, "otherUnit", { unit: field.unit });
    return number;
  });
  const values = withoutGapCodes(
    written.map(({ value }) => value),
    field.span,
  );
  const counted = range(texts.length).filter((i) => values[i] && !Number.isNaN(values[i]));
  const marked = counted.filter((i) => written[i].unit === "%");
  for (const i of marked.length ? counted : [])
    if (written[i].unit !== "%") refuse(i, "perCentOfSome");
  return asTrained(field, values, marked.length > 0, refuse);
}

// geoml/reading/units.py: one number for a unit's dimension and scale, or NaN if it is unknown.
function sizeOf(unit) {
  const text = plain(unit).toLowerCase().replace(/每/g, "/");
  const factor = new RegExp(rules.unitFactor, "g");
  const sizes = [...text.matchAll(factor)].map(
    ([, per, word, power = 1]) => rules.unitSizes[word] ** (per ? -power : power),
  );
  return text.replace(factor, "") ? NaN : sizes.reduce((a, b) => a * b, 1);
}

// Two spellings count as one unit only if both are understood, as kN·m and kN m, or m and 米.
const conflicts = (unit, field) =>
  Boolean(unit && field.unit) &&
  folded(unit) !== folded(field.unit) &&
  !(Math.abs(sizeOf(unit) / sizeOf(field.unit) - 1) < 1e-3);

// Numbers such as -9999, which loggers write where they have no reading, become blanks.
function withoutGapCodes(values, span) {
  const isCode = (value) => rules.gapCodes.includes(value);
  const real = [...known(values).filter((value) => !isCode(value)), ...span];
  const [low, high] = [least([0, ...real]), most([0, ...real])].map((end) => rules.far * end);
  const isFar = (value) => value < low || (real.length > 0 && value > high);
  return values.map((value) => (isCode(value) && isFar(value) ? NaN : value));
}

// The values on the scale of training, where a per cent may have been 14.1 or 0.141.
function asTrained({ span, perCent, unit }, written, marked, refuse) {
  if (!span.length) return written;
  const [low, high] = span;
  const surelyCounted = marked && !perCent && Math.max(-low, high) > rules.largestFraction;
  const counted = surelyCounted || (marked && !perCent && unit === "%");
  const values = marked && !counted ? written.map((value) => shifted(value, 0.01)) : written;
  if (marked === perCent || surelyCounted) return values;
  const inside = (value) => value !== 0 && value >= low && value <= high;
  const other = values.findIndex((value) =>
    inside(shifted(value, marked && !counted ? 100 : 0.01)),
  );
  if (other >= 0 && !values.some(inside)) refuse(other, "perCentOrFraction", { low, high });
  return values;
}

// One label however it is typed: IV and iv, 1 and 1.0.
const labelKey = (text) =>
  plain(text)
    .replace(/^(-?\d+)[.,]00?$/, "$1")
    .replace(/(\d)\s+(?=\d)|\s+/g, (_, digit) => (digit ? `${digit} ` : ""))
    .toLowerCase()
    .replace(/[.。]+$/, "");

function readLabels({ labels }, texts) {
  return texts.map((text) => {
    if (labels.includes(text)) return text;
    const isCode = Number(text) < 0 && rules.gapCodes.includes(Number(text));
    if (isBlank(text) || isCode) return "";
    return labels.find((label) => labelKey(label) === labelKey(text)) ?? text.trim();
  });
}

const chainageOf = (text) => new RegExp(rules.chainage, "i").exec(plain(text))?.groups;

// `left` or `right`, where a chainage names its tunnel, as ZK and YK do.
const sideOf = (text) => rules.sides[chainageOf(text)?.line.slice(0, 1).toUpperCase()];

// Ring numbers as they are, and chainage in metres.
function readPositions(field, texts, refuse, mark) {
  const chainages = texts.map(chainageOf);
  const found = chainages.filter(Boolean);
  // An American station, 12+34.5, counts hundreds of feet, and stays in feet.
  const inHundreds =
    most(found.map(({ part }) => part.length)) === 2 && !found.some(({ line }) => /k/i.test(line));
  return texts.map((text, i) => {
    if (chainages[i]) {
      const { whole, part, decimals = "" } = chainages[i];
      const metres = whole * (inHundreds ? 100 : 1000) + Number(part + decimals.replace(",", "."));
      return Number(metres.toFixed(6));
    }
    const ring = new RegExp(rules.ring, "i").exec(plain(text));
    if (!ring && !isBlank(text) && !asWritten(text) && !asWritten(text, "comma"))
      return refuse(i, "notPosition");
    return readNumbers(field, [ring?.[1] ?? text], (_, ...fault) => refuse(i, ...fault), mark)[0];
  });
}

// Days: since 1970 for dates, which must be written with the year first.
function readTimes({ daysAUnit }, texts, refuse, mark) {
  return texts.map((text, i) => {
    if (isBlank(text)) return refuse(i, "needed");
    if (daysAUnit) return (asWritten(text, mark)?.value ?? refuse(i, "notNumber")) * daysAUnit;
    const parts = DATE.exec(plain(text));
    if (!parts) return refuse(i, "notDate");
    const [year, month, day, ...clock] = parts.slice(1).map((part) => Number(part ?? 0));
    const date = new Date(Date.UTC(year, month - 1, day, ...clock));
    if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) refuse(i, "notDate");
    return date.getTime() / MILLISECONDS_A_DAY;
  });
}
