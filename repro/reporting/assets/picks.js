// The versions that a view picks, and what Python worked out for them. Nothing is decided here.

const choices = new Map(Object.entries(data.choices));
const pickers = new Map(Object.entries(data.pickers));
const libraries = [...new Set(data.forms.flatMap((form) => [form.home, form.library]))].sort();

const libraryOf = (view) => view.get("library") || (libraries.length === 1 ? libraries[0] : "");
const picksOf = (view) => new Map([...choices.keys()].filter((name) => view.get(name)).map((name) => [name, view.get(name)]));

// The cases of the chosen library, and of every other package that has a version picked.
function formsOf(library, picks) {
  const isEverything = !library && !libraries.some((name) => picks.has(name));
  return data.forms.filter((form) => isEverything || [form.home, form.library].includes(library) || picks.has(form.library));
}

// The labels of the pickers that bear on those cases, by name.
function pickersOf(library, picks) {
  const own = data.forms.filter((form) => form.home === library).map((form) => form.library);
  const named = new Map([library, ...own, ...picks.keys()].flatMap((name) => pickers.get(name) ?? []));
  return new Map([...named, ...[...picks.keys()].filter((name) => !named.has(name)).map((name) => [name, name])]);
}

function standingOf(form, picks) {
  const place = form.table.packages.reduce((before, [name, kinds]) => {
    const kind = kinds.findIndex((versions) => versions.includes(picks.get(name) ?? ""));
    return before * kinds.length + Math.max(kind, 0);
  }, 0);
  const [group, reason, verdicts, remedies, ranWith] = data.standings[form.table.standings[place]].map((part) => data.parts[part]);
  return { group, reason, verdicts, remedies, ranWith };
}

function clashesOf(library, picks) {
  const counts = (clash) => (clash.library === library || picks.has(clash.library)) && clash.release === (picks.get(clash.library) ?? "");
  return data.clashes.filter((clash) => counts(clash) && picks.get(clash.package) === clash.version);
}

// Whether the cell ran on the picked versions, so that the grid can mark it.
function isYours(cell, picks) {
  const form = data.forms[cell.form];
  if (![form.library, ...form.axes].some((name) => picks.has(name))) return false;
  const at = textAt(cell.at).split("\n");
  const fits = (name, version) => !version || (picks.get(name) ?? version) === version;
  return fits(form.library, cell.subject) && (cell.everywhere || form.axes.every((axis, place) => fits(axis, at[place])));
}
