// Which cases and cells a view asks for.

const FIELDS = ["detail", "signature", "cause", "traceback", "output", "command", "versions", "params", "expected", "place"];
const SEARCHED = ["detail", "signature", "cause", "traceback"].map((name) => FIELDS.indexOf(name));

const textAt = (number) => data.texts[number].map((line) => data.lines[line]).join("\n");
const field = (cell, name) => textAt(cell.text[FIELDS.indexOf(name)]);
const choices = new Map(Object.entries(data.choices));
const cellsById = new Map(data.cells.map((cell) => [cell.id, cell]));
const pinSets = new Map();

for (const form of data.forms) form.trials = [];
for (const cell of data.cells) {
  if (!cell.control) data.forms[cell.form].trials.push(cell);
}

function pinsOf(cell) {
  if (!pinSets.has(cell.pins)) pinSets.set(cell.pins, new Map(textAt(cell.pins).split("\n").map((pin) => pin.split(" "))));
  return pinSets.get(cell.pins);
}

const libraries = [...new Set(data.forms.flatMap((form) => [form.home, form.library]))].sort();
const formsOf = (library) => data.forms.filter((form) => !library || [form.home, form.library].includes(library));

// The library's own version comes first, then the axes on which most of its cases depend.
function packagesOf(library) {
  const uses = new Map([[library, Infinity]]);
  for (const name of formsOf(library).flatMap((form) => [form.library, ...form.varies])) {
    uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  return library && choices.has(library) ? [...uses.keys()].sort((a, b) => uses.get(b) - uses.get(a)) : [];
}

const libraryOf = (view) => view.get("library") || (libraries.length === 1 ? libraries[0] : "");
const picksOf = (view) => new Map(packagesOf(libraryOf(view)).filter((name) => view.get(name)).map((name) => [name, view.get(name)]));

function fits(cell, picks) {
  const form = data.forms[cell.form];
  return [...picks].every(([name, version]) => {
    if (name === form.library) return cell.subject === version;
    return cell.everywhere || !form.varies.includes(name) || pinsOf(cell).get(name) === version;
  });
}

// What the cells that ran on the picked versions say. With none, nothing is claimed.
function standing(form, picks) {
  const cells = form.trials.filter((cell) => fits(cell, picks));
  const verdicts = [...new Set(cells.map((cell) => cell.verdict))].sort();
  const ran = cells.filter((cell) => cell.verdict !== "n/a");
  const elsewhere = [...picks].flatMap(([name, version]) => {
    const used = new Set(ran.map((cell) => pinsOf(cell).get(name)).filter(Boolean));
    return name === form.library || !used.size || used.has(version) ? [] : [`${name} ${[...used].join(", ")}`];
  });
  return { verdicts, elsewhere, group: groupOf(form, cells, ran) };
}

function groupOf(form, cells, ran) {
  const failing = ran.filter((cell) => cell.verdict === "bug");
  const passing = ran.filter((cell) => cell.verdict === "pass");
  if (!ran.length) return cells.length ? "outside" : "unknown";
  if (!failing.length) return passing.length === ran.length ? "clear" : "unknown";
  if (form.distilled) return "distilled";
  const decides = (axis) => {
    const bad = new Set(failing.map((cell) => pinsOf(cell).get(axis)));
    return passing.some((cell) => !bad.has(pinsOf(cell).get(axis)));
  };
  return form.varies.some(decides) ? "depends" : "affected";
}

// Shapes, sizes and addresses differ between a visitor's error and ours, so numbers that stand alone are ignored.
function searchWords(query) {
  const words = query.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const named = words.filter((word) => !/^(\d+|0x[\da-f]+)$/.test(word));
  return [...new Set(named.length > 3 ? named : words)].slice(0, 60);
}

let lowerLines;

// For each form that holds all the words, the cells that do. Failing that, the forms nearest to a pasted error.
function search(forms, query) {
  const words = searchWords(query);
  if (!words.length) return { forms, hits: new Map(), near: false };
  lowerLines ??= data.lines.map((line) => line.toLowerCase());
  const maskOf = (text) => words.reduce((mask, word, bit) => (text.includes(word) ? mask | (1n << BigInt(bit)) : mask), 0n);
  const lineMasks = [];
  const textMasks = [];
  const textMask = (number) =>
    (textMasks[number] ??= data.texts[number].reduce((mask, line) => mask | (lineMasks[line] ??= maskOf(lowerLines[line])), 0n));
  const share = (mask) => mask.toString(2).replaceAll("0", "").length / words.length;
  const scored = forms.map((form) => {
    const own = maskOf([form.name, form.title, form.report, form.symptom, form.note, form.workaround].join(" ").toLowerCase());
    const masks = form.trials.map((cell) => SEARCHED.reduce((mask, place) => mask | textMask(cell.text[place]), 0n));
    const score = [...new Set(masks)].reduce((best, mask) => Math.max(best, share(mask | own)), share(own));
    const cells = form.trials.filter((_, place) => masks[place] && share(masks[place] | own) === score);
    return { form, score, cells: share(own) === 1 ? cells.filter((cell) => cell.verdict === "bug") : cells };
  });
  const exact = scored.filter(({ score }) => score === 1);
  const found = exact.length ? exact : scored.filter(({ score }) => score >= 0.7).sort((a, b) => b.score - a.score);
  return {
    forms: found.map(({ form }) => form),
    hits: new Map(found.map(({ form, cells }) => [form, cells])),
    near: !exact.length && found.length > 0,
  };
}
