// What contents.py wrote into the page, as working objects.

const contents = JSON.parse(document.getElementById("contents").textContent);
const rules = contents.rules;

// By the name that a class is saved under: a function from its fields to the same thing here.
const forms = {};

const ARRAY_TYPES = { "<f8": Float64Array, "<i4": Int32Array };

function storedArray({ type, shape, bytes }) {
  const text = atob(bytes);
  const buffer = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) buffer[i] = text.charCodeAt(i);
  const cells = new ARRAY_TYPES[type](buffer.buffer);
  return shape.length === 2 ? { cells, height: shape[0], width: shape[1] } : cells;
}

const arrays = contents.arrays.map(storedArray);

function revive(item) {
  if (item === null || typeof item !== "object") return item;
  if (Array.isArray(item)) return item.map(revive);
  if ("array" in item) return arrays[item.array];
  if ("number" in item) return Number(item.number);
  if ("dict" in item) return new Map(revive(item.dict));
  const fields = Object.fromEntries(revive(item.fields));
  return item.form ? forms[item.form](fields) : fields;
}

// Something to tell the user: a key of words.py, and the values that its sentence takes.
const note = (key, values = {}) => ({ key, values });

const joined = (texts) => texts.reduce((first, second) => note("list", { first, second }));

// What the config's `labels` call a column, a class or a category.
const names = revive(contents.names);
const nameOf = (heading) => names.get(heading) ?? heading;

// A sentence of ours, or a label, in a language. A string is the user's text, and stays as it is.
// The page gives `rename` for the columns that a sentence names; a saved file keeps their headings.
function say(text, lang, rename = (heading) => heading) {
  if (typeof text !== "object") return String(text);
  if (!text.key) return text[lang];
  const valueOf = (name) => (name === "column" ? rename(text.values[name]) : text.values[name]);
  const template = contents.words[text.key][lang];
  return template.replace(/\{(\w+)\}/g, (_, name) => say(valueOf(name), lang, rename));
}

// Thrown where what the user gave cannot be used. Each fault is {text}, with the `field` whose box
// is to be marked.
class Refusal extends Error {
  constructor(key, values) {
    super(key);
    this.faults = key ? [{ text: note(key, values) }] : [];
  }

  // All faults are named at once, so that the user need not find them one by one.
  static ofAny(faults) {
    if (faults.length) throw Object.assign(new Refusal(), { faults });
  }
}
