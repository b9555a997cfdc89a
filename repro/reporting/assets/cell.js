// One cell in full, in a dialog.

// The cells that share its box in the grid, and those that differ from the record in the same way.
function neighboursOf(cell) {
  const own = [data.cells.indexOf(cell), cell.control ? cell.twin : null];
  const groups = [...data.differences, ...data.forms[cell.form].rows.flatMap((row) => row.slots)];
  const numbers = groups.filter((group) => own.some((number) => group.cells.includes(number))).flatMap((group) => group.cells);
  return [...new Set([...numbers, own[0]])].map((number) => data.cells[number]);
}

function block(title, text, action) {
  return text && el("section", {}, el("h3", {}, title, action), el("pre", { tabindex: "0" }, text));
}

function copyButton(text) {
  const button = el("button", { type: "button" }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Select it to copy";
    }
  });
  return button;
}

function neighbourPicker(cell) {
  const neighbours = neighboursOf(cell);
  const options = neighbours.map(({ id }) => [id, id.match(/\[(.+)\]$/)?.[1] ?? id]);
  const picker = select("neighbour", options, cell.id, (id) => go({ cell: id }));
  return neighbours.length > 1 && el("label", {}, `${counted(neighbours.length, "cell")} in this group`, picker);
}

function cellView(cell) {
  const form = data.forms[cell.form];
  const twin = data.cells[cell.twin];
  const close = el("button", { type: "button", id: "close" }, "Close");
  close.addEventListener("click", () => byId("cell").close());
  const title = el("h2", { id: "cell-title" }, badge(cell.verdict), " ", cell.id, " ", form.distilled && el("span", { class: "tag" }, "distilled"));
  const command = field(cell, "command");
  return el(
    "div",
    {},
    el("div", { class: "bar" }, title, close),
    neighbourPicker(cell),
    facts([
      ["Case", form.title],
      ["Detail", field(cell, "detail")],
      ["Cause", field(cell, "cause")],
      ["Signature", field(cell, "signature")],
      ["Record", field(cell, "expected") || "none"],
      [cell.control ? "Control of" : "Control", twin && cellLink(twin, { id: "twin" }, `${twin.id}: ${twin.verdict}`)],
      ["Parameters", field(cell, "params")],
      ["Imported", field(cell, "versions")],
      ["Planned", !cell.everywhere && textAt(cell.pins).replaceAll("\n", ", ")],
      ["Subject", field(cell, "place")],
      ["Took", cell.seconds && `${cell.seconds} s`],
    ]),
    block("Run it again", command, copyButton(command)),
    block("Traceback", field(cell, "traceback")),
    block("Output", field(cell, "output")),
  );
}
