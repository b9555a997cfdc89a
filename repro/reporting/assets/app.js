// Draws the view that the address names, and turns input into a new address.

let drawn;

function go(changes, how = "pushState") {
  history[how](null, "", linkTo(changes));
  draw();
}

function select(id, options, chosen, change) {
  const node = el("select", { id }, options.map(([value, label]) => new Option(label, value, false, value === chosen)));
  node.addEventListener("change", () => change(node.value));
  return node;
}

function pickersView(view) {
  const library = libraryOf(view);
  const picker = (name, label, empty, values, chosen, change) => {
    // A link may name a version that this run does not know.
    const options = [...new Set([...values, chosen])].filter(Boolean).map((value) => [value, value]);
    return el("label", {}, label, select(`pick-${name}`, [["", empty], ...options], chosen, change));
  };
  const forgotten = Object.fromEntries([...choices.keys()].map((name) => [name, ""]));
  return [
    picker("library", "Library", "All", libraries, library, (name) => go({ ...forgotten, library: name, case: "" })),
    ...packagesOf(library).map((name) =>
      picker(name, name, "Any version", choices.get(name).toReversed(), view.get(name) ?? "", (version) =>
        go({ library, [name]: version }),
      ),
    ),
    library ? "" : el("p", { class: "quiet" }, "Pick a library, then your versions."),
  ];
}

function drawCases(view) {
  const library = libraryOf(view);
  const query = view.get("q") ?? "";
  const named = formsOf(library).filter((form) => !view.has("case") || form.name === view.get("case"));
  const found = search(named, query);
  const near = found.near ? " None has all these words; these have most." : "";
  byId("count").textContent = found.forms.length
    ? `${found.forms.length} of ${counted(data.forms.length, "case")}.${near}`
    : "No case matches. That does not mean there is no bug.";
  byId("reset").hidden = !view.size;
  byId("notices").replaceChildren(noticesView());
  byId("pickers").replaceChildren(...pickersView(view));
  byId("cases").replaceChildren(el("div", {}, sections(found, picksOf(view), library)));
  if (byId("search").value !== query) byId("search").value = query;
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
  const dialog = byId("cell");
  if (cell) dialog.replaceChildren(cellView(cell));
  if (cell && !dialog.open) dialog.showModal();
  else if (!cell) dialog.close();
  if (focused && (!cell || dialog.contains(byId(focused)))) byId(focused)?.focus();
  document.title = [cell?.id ?? view.get("case") ?? view.get("library"), "Am I affected?"].filter(Boolean).join(" - ");
}

byId("tally").textContent = data.tally;
byId("legend").textContent = data.legend.join(" ");
byId("search").addEventListener("input", (event) => go({ q: event.target.value, case: "", cell: "" }, "replaceState"));
byId("cell").addEventListener("close", (event) => {
  if (!event.target.open && currentView().has("cell")) go({ cell: "" });
});
byId("cell").addEventListener("click", (event) => {
  if (event.target === event.currentTarget) event.target.close();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search") && !byId("cell").open) {
    event.preventDefault();
    byId("search").focus();
  }
});
addEventListener("hashchange", draw);
draw();
