// One cell in full, in a dialog.

const FROM_THE_RECORD = "This verdict is from the record, which keeps no traceback and no output. To see them, run the cell.";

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
  const picker = el("select", { id: "neighbour" }, options.map(([id, label]) => new Option(label, id, false, id === cell.id)));
  picker.addEventListener("change", () => openCell(picker.value));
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
      ["Symptom", cell.verdict === "bug" && !field(cell, "detail") && form.symptom],
      ["Cause", field(cell, "cause")],
      ["Signature", field(cell, "signature")],
      ["Record", !data.isRecord && (field(cell, "expected") || "none")],
      [cell.control ? "Control of" : "Control", twin && cellLink(twin, { id: "twin" }, `${twin.id}: ${twin.verdict}`)],
      ["Parameters", field(cell, "params")],
      ["Imported", field(cell, "versions")],
      ["Planned", !cell.everywhere && textAt(cell.pins).replaceAll("\n", ", ")],
      ["Subject", field(cell, "place")],
      ["Took", cell.seconds && `${cell.seconds} s`],
    ]),
    data.isRecord && cell.verdict !== "n/a" && el("p", { class: "quiet" }, FROM_THE_RECORD),
    block(data.isRecord ? "Run it" : "Run it again", command, copyButton(command)),
    block("Traceback", field(cell, "traceback")),
    block("Output", field(cell, "output")),
  );
}
