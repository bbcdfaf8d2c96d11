// Building the page. Text is only ever added as text, so nothing that a user wrote can run.

const state = {
  lang: contents.lang ?? (navigator.language.startsWith("zh") ? "zh" : "en"),
  pasting: false,
  typed: new Map(
    fields.filter((field) => field.needed || field.role === "drive").map((field) => [field, ""]),
  ),
  pasted: "",
  limits: targets.map((target) => target.limit),
  varied: null, // the position of the setting in its menu
};

// The entries outlast a reload, but not the tab: yesterday's ring should not greet today's shift.
// They are kept under the model's checksum, so a new export starts empty.
const STORAGE_KEY = document.getElementById("contents").dataset.checksum;

// A browser may forbid storage, and the page works without it.
function withStorage(use) {
  try {
    use(sessionStorage);
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
  }
}

const keepState = () =>
  withStorage((storage) =>
    storage.setItem(STORAGE_KEY, JSON.stringify({ ...state, typed: [...state.typed.values()] })),
  );

withStorage((storage) => {
  const kept = JSON.parse(storage.getItem(STORAGE_KEY));
  if (!kept) return;
  const typed = new Map([...state.typed.keys()].map((field, n) => [field, kept.typed[n]]));
  Object.assign(state, kept, { typed });
});

const told = (text) => say(text, state.lang, nameOf);

// Children are elements, texts or notes, in any nesting of arrays. Those that are false are left out.
function fill(parent, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) parent[name] = value;
    else if (value !== false) parent.setAttribute(name, told(value));
  }
  const shown = children.flat(Infinity).filter(Boolean);
  parent.textContent = "";
  for (const child of shown) parent.append(child instanceof Node ? child : told(child));
  return parent;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (id, ...children) => fill(document.getElementById(id), {}, children);

// `options` are [value, text].
function menu(attributes, options, chosen, choose) {
  const items = options.map(([value, text]) =>
    html("option", { value, selected: value === chosen }, text),
  );
  return html("select", { ...attributes, onchange: (event) => choose(event.target.value) }, items);
}

// What `build` makes, or else what `refused` makes of its faults.
function orRefusal(build, refused = faultList) {
  try {
    return build();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return refused(error.faults);
  }
}

const faultList = (faults) =>
  html(
    "div",
    { class: "refusal", role: "alert" },
    faults.map(({ text }) => html("div", {}, text)),
  );

// A value of a field, on the scale that the user's files have.
function shownValue(value, field, digits = 4) {
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "–";
  const scaled = field.perCent ? 100 * value : value;
  const whole = Math.abs(scaled) >= 10 ** digits && Math.abs(scaled) < 1e9;
  const rounded = whole ? Math.round(scaled) : Number(scaled.toPrecision(digits));
  const text =
    rounded && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e9)
      ? rounded.toExponential()
      : rounded;
  return `${text}${field.perCent ? "%" : ""}`;
}

// A prediction or a bound, to the decimals that give the largest measurement four figures.
function shownResult(value, field) {
  const scale = field.perCent ? 100 : 1;
  const decimals = 3 - Math.floor(Math.log10(scale * most(field.span.map(Math.abs))));
  const text = decimals < 8 ? (scale * value).toFixed(Math.max(decimals, 0)) : "";
  // Where that would leave under two figures, as for a target that spans decades, it gets its own.
  return /[1-9]\.?\d/.test(text)
    ? `${text}${field.perCent ? "%" : ""}`
    : shownValue(value, field, 3);
}

// So few rows cannot show that anything is impossible, or certain.
function shownChance(chance) {
  if (Number.isNaN(chance)) return "–";
  return chance < 0.01 ? "< 1%" : chance > 0.99 ? "> 99%" : `${Math.round(100 * chance)}%`;
}

const shownLevel = (level) => `${Number((100 * level).toFixed(4))}%`;
