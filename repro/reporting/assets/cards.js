// One card for each case form: the answer, then the grid.

const GROUPS = [
  ["affected", "Affects you"],
  ["depends", "Depends on a version that you have not picked"],
  ["distilled", "Shown in distilled form only"],
  ["unknown", "Cannot tell"],
  ["clear", "Passes"],
  ["outside", "Does not apply"],
];

const cellLink = (cell, attributes, ...children) =>
  el("a", { href: linkTo({ cell: cell.id }), ...attributes }, ...children);

function slotView(slot, label, picks) {
  const cells = slot.cells.map((number) => data.cells[number]);
  if (!cells.length) return el("td", {}, badge("not run"));
  const yours = picks.size ? cells.find((cell) => fits(cell, picks)) : undefined;
  const attributes = {
    class: `verdict${yours ? " yours" : ""}`,
    "data-verdict": slot.verdict,
    "aria-label": `${slot.text}: ${label}${yours ? ", your versions" : ""}`,
  };
  return el("td", {}, cellLink(yours ?? cells.at(-1), attributes, slot.text));
}

function gridView(form, picks) {
  const head = el("tr", {}, [form.corner, ...form.columns].map((label) => el("th", { scope: "col" }, label)));
  const rows = form.rows.map((row) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, row.label),
      row.slots.map((slot, column) => slotView(slot, `${form.corner} ${form.columns[column]} ${row.label}`, picks)),
    ),
  );
  return el(
    "div",
    { class: "grid" },
    el("div", { class: "scroll" }, el("table", {}, el("thead", {}, head), el("tbody", {}, rows))),
    form.notes.map((note) => el("p", { class: "quiet" }, note)),
  );
}

function standingView({ verdicts, elsewhere }) {
  const badges = (verdicts.length ? verdicts : ["not run"]).map((verdict) => [badge(verdict), " "]);
  return el("span", {}, badges, elsewhere.length && el("span", { class: "quiet" }, `run with ${elsewhere.join(" and ")}`));
}

function card(form, picks, hits = []) {
  const hit = hits.find((cell) => cell.verdict === "bug") ?? hits[0];
  const heading = el("h3", {}, el("a", { href: linkTo({ case: form.name, cell: "" }) }, form.title || form.name));
  const source = el(
    "p",
    { class: "source quiet" },
    form.url ? el("a", { href: form.url }, form.report) : form.report && el("span", {}, form.report),
    el("code", {}, form.name),
    form.distilled && el("span", { class: "tag" }, "distilled"),
  );
  const answer = facts([
    ["Your versions", picks.size && standingView(standing(form, picks))],
    ["Affected", `${form.library}${form.fix ? "" : ":"} ${form.affected}`],
    ["Fix", form.fix && el("strong", { "data-status": form.status }, form.fix)],
    ["Workaround", form.workaround],
    ["Symptom", currentView().has("case") && form.symptom],
    ["Reported on", form.reporter],
    ["Note", form.note],
    ["Found in", hit && cellLink(hit, { class: "hit" }, `${hit.verdict}: ${field(hit, "detail") || hit.id}`)],
  ]);
  return el("article", {}, el("div", {}, heading, source, answer), form.columns.length && gridView(form, picks));
}

function section(title, forms, picks, hits) {
  const heading = el("h2", {}, title, " ", el("span", { class: "quiet" }, `${forms.length}`));
  return forms.length && el("section", {}, heading, forms.map((form) => card(form, picks, hits.get(form))));
}

function sections({ forms, hits, near }, picks, library) {
  if (!picks.size) {
    if (near) return [section("Nearest", forms, picks, hits)];
    const size = (name) => forms.filter((form) => form.home === name).length;
    const largestFirst = [...libraries].sort((a, b) => size(b) - size(a));
    return largestFirst.map((name) => section(name, forms.filter((form) => form.home === name), picks, hits));
  }
  const groups = new Map(forms.map((form) => [form, standing(form, picks).group]));
  return GROUPS.map(([group, title]) => {
    const sure = picks.has(library) || group !== "affected";
    const members = forms.filter((form) => groups.get(form) === group);
    return section(sure ? title : `Affects some releases of ${library}`, members, picks, hits);
  });
}

function noticesView() {
  const warnings = data.warnings.map((text) => el("p", { class: "alert" }, text));
  const items = data.differences.map(({ change, cells }) => {
    const first = data.cells[cells[0]];
    const label = data.forms[first.form].distilled && " (distilled)";
    const more = cells.length > 1 && ` and ${cells.length - 1} more`;
    return el("li", {}, cellLink(first, {}, first.id), label, more, `: ${change}`);
  });
  const list = el("section", { class: "alert" }, el("h2", {}, data.differencesTitle), el("ul", {}, items));
  return el("div", {}, items.length && list, warnings);
}
