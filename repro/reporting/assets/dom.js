// The data, the address, and the one way in which elements are made. page.py joins these files into one module.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const FIELDS = ["detail", "signature", "cause", "traceback", "output", "command", "versions", "params", "expected", "place"];
const textAt = (number) => data.texts[number].map((line) => data.lines[line]).join("\n");
const field = (cell, name) => textAt(cell.text[FIELDS.indexOf(name)]);
const cellsById = new Map(data.cells.map((cell) => [cell.id, cell]));

for (const form of data.forms) form.trials = [];
for (const cell of data.cells) {
  if (!cell.control) data.forms[cell.form].trials.push(cell);
}

// Children that are strings become text nodes, so foreign text is never parsed.
function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value) node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) {
    if (child) node.append(child);
  }
  return node;
}

const badge = (verdict, text = verdict) => el("span", { class: "verdict", "data-verdict": verdict }, text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function facts(pairs) {
  const present = pairs.filter(([, value]) => value);
  return el("dl", { class: "facts" }, present.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)]));
}

// The address holds the whole view, so every view has a link.
const currentView = () => new URLSearchParams(location.hash.slice(1));

function linkTo(changes) {
  const view = currentView();
  for (const [name, value] of Object.entries(changes)) {
    if (value) view.set(name, value);
    else view.delete(name);
  }
  return `#${view}`;
}
