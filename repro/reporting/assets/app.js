// Draws the view that the address names, and turns input into a new address.

// Browsers refuse a much longer address. An error is at the end of its output.
const QUERY_LIMIT = 200_000;
const dialog = byId("cell");
const pickerLabels = new Map();
let drawn, drawnLibrary, typingIn, keyedIn;

// All that is typed into one control in a row is one step for Back.
function go(changes, control) {
  history[control && control === typingIn ? "replaceState" : "pushState"](null, "", linkTo(changes));
  typingIn = control;
  draw();
}

// A cell is one step for Back too, wherever its links lead, and closing it takes that step back.
function openCell(id) {
  if (dialog.open) history.replaceState(history.state, "", linkTo({ cell: id }));
  else history.pushState({ isOverList: true }, "", linkTo({ cell: id }));
  typingIn = null;
  draw();
}

function leaveCell() {
  if (history.state?.isOverList) return history.back();
  history.replaceState(null, "", linkTo({ cell: "" }));
  draw();
}

function fillPicker(node, empty, values, changesFor) {
  node.append(new Option(empty, ""), ...values.map((value) => new Option(value, value)));
  node.addEventListener("keydown", () => (keyedIn = node));
  node.addEventListener("pointerdown", () => (keyedIn = null));
  node.addEventListener("change", () => go(changesFor(node.value), keyedIn === node ? node : null));
  return node;
}

function choose(node, value) {
  // A link may name a version that this run does not know.
  if (![...node.options].some((option) => option.value === value)) node.append(new Option(value, value));
  if (node.value !== value) node.value = value;
}

// Pickers are made once and then only shown or hidden: a new one would forget the keys typed so far.
function drawPickers(library, picks) {
  choose(byId("pick-library"), library);
  if (library !== drawnLibrary) byId("pickers").replaceChildren();
  drawnLibrary = library;
  const shown = pickersOf(library, picks);
  for (const [name, text] of shown) {
    if (!pickerLabels.has(name)) {
      const node = fillPicker(el("select", { id: `pick-${name}` }), "Any", choices.get(name).toReversed(), (version) => ({ [name]: version }));
      pickerLabels.set(name, el("label", {}, text, node));
    }
    if (!pickerLabels.get(name).isConnected) byId("pickers").append(pickerLabels.get(name));
  }
  for (const [name, label] of pickerLabels) {
    label.hidden = !shown.has(name);
    choose(label.lastChild, picks.get(name) ?? "");
  }
}

function countOf(hits) {
  const isAnswer = ({ evidence }) => EVIDENCE.get(evidence)?.[0] !== SIMILAR;
  if (hits.some(isAnswer)) return `${hits.length} of ${counted(data.forms.length, "case")}.`;
  return "No case matches. That does not mean there is no bug.";
}

function drawCases(view) {
  const [library, picks, query] = [libraryOf(view), picksOf(view), view.get("q") ?? ""];
  const inPlay = new Set(formsOf(library, picks));
  // An error is often another library's than the one that was picked.
  const isShown = (form) => (view.has("case") ? form.name === view.get("case") : query.trim() || inPlay.has(form));
  const hits = search(query).filter(({ form }) => isShown(form));
  if (!hits.some(({ evidence }) => evidence)) hits.sort((a, b) => (b.form.home === library) - (a.form.home === library));
  byId("count").textContent = countOf(hits) + (library || view.size ? "" : " Pick a library, then your versions.");
  byId("reset").hidden = !view.size;
  byId("notices").replaceChildren(noticesView());
  byId("clashes").replaceChildren(...clashesOf(library, picks).map(({ why }) => el("p", { class: "alert" }, why)));
  drawPickers(library, picks);
  byId("cases").replaceChildren(el("div", {}, sections(hits, picks, inPlay)));
  if (byId("search").value !== query) byId("search").value = query;
  showYourColumns();
}

function draw() {
  const view = currentView();
  const focused = document.activeElement?.id;
  const wanted = view.get("cell");
  const cell = cellsById.get(wanted);
  // Opening a cell leaves the list alone, so that focus and scrolling return to where they were.
  if (cell) view.delete("cell");
  if (drawn !== `${view}`) drawCases(view);
  drawn = `${view}`;
  if (wanted && !cell) byId("count").textContent = `This run has no cell ${wanted}.`;
  if (cell) dialog.replaceChildren(cellView(cell));
  if (cell && !dialog.open) dialog.showModal();
  else if (!cell) dialog.close();
  if (cell && focused && dialog.contains(byId(focused))) byId(focused).focus();
  document.title = [cell?.id ?? view.get("case") ?? view.get("library"), "Am I affected?"].filter(Boolean).join(" - ");
}

const forgotten = Object.fromEntries([...choices.keys()].map((name) => [name, ""]));
fillPicker(byId("pick-library"), "All", libraries, (library) => ({ ...forgotten, library, case: "" }));
byId("tally").textContent = data.tally;
byId("legend").textContent = data.legend.join(" ");
byId("search").addEventListener("input", ({ target }) => {
  go({ q: target.value.slice(-QUERY_LIMIT).toWellFormed(), case: "", cell: "" }, target);
});
dialog.addEventListener("close", () => {
  if (!dialog.open && cellsById.has(currentView().get("cell"))) leaveCell();
});
// A selection that starts or ends in the dialog also arrives as a click on the backdrop.
let pressedOn;
dialog.addEventListener("pointerdown", ({ target }) => (pressedOn = target));
dialog.addEventListener("pointerup", ({ target }) => (pressedOn = target === pressedOn ? target : null));
dialog.addEventListener("click", () => {
  if (pressedOn === dialog) dialog.close();
  pressedOn = null;
});
addEventListener("click", (event) => {
  const link = event.target.closest?.("a[data-cell]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  openCell(link.dataset.cell);
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search") && !dialog.open) {
    event.preventDefault();
    byId("search").focus();
  }
});
addEventListener("hashchange", () => {
  typingIn = null;
  draw();
});
draw();
