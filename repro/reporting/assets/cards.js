// One card for each case form: the answer, then the grid.

const GROUPS = new Map([
  ["affected", "Affects you"],
  ["depends", "Depends on a version that you have not picked"],
  ["distilled", "Shown in distilled form only"],
  ["unknown", "Cannot tell"],
  ["clear", "Passes"],
]);
const [MATCH, SAME_MESSAGE, SIMILAR] = ["Matches your error", "Has the same message", "Similar, not a match"];
const EVIDENCE = new Map([
  ["traceback", [MATCH, "The exception, its message and its place."]],
  ["message", [MATCH, "The message alone, since there is no traceback to compare."]],
  ["common message", [SAME_MESSAGE, "This message can have other causes. Paste the whole traceback to be sure."]],
  ["another message", [SIMILAR, "The same exception in the same place, but with another message."]],
  ["interrupted", [SIMILAR, "It was interrupted where this case hangs."]],
  ["another place", [SIMILAR, "The same message, but the traceback does not pass through the case's place."]],
  ["another failure", [SIMILAR, "A cell failed with this message, which is not the case's bug."]],
  ["words", [SIMILAR, "It has these words, but not this message."]],
]);

const cellLink = (cell, attributes, ...children) =>
  el("a", { href: linkTo({ cell: cell.id }), "data-cell": cell.id, ...attributes }, ...children);

function slotView(slot, label, picks) {
  const cells = slot.cells.map((number) => data.cells[number]);
  if (!cells.length) return el("td", {}, badge("not run"));
  const yours = cells.find((cell) => isYours(cell, picks));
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

function standingView({ group, reason, verdicts, ranWith }, picks, namesGroup) {
  const beside = ranWith.filter(([name, used]) => picks.has(name) && !used.includes(picks.get(name)));
  const badges = (verdicts.length ? verdicts : [["not run", ""]]).map(([verdict, params]) => [badge(verdict), params ? ` ${params} ` : " "]);
  return el(
    "div",
    { class: "standing" },
    namesGroup && el("strong", {}, `${GROUPS.get(group)}: `),
    badges,
    beside.length && el("span", { class: "quiet" }, `run with ${beside.map(([name, used]) => `${name} ${used.join(", ")}`).join(" and ")}`),
    reason && el("p", {}, `${reason}.`),
  );
}

function remedyView(remedies) {
  return remedies.length > 1 ? el("ul", {}, remedies.map((text) => el("li", {}, text))) : remedies[0];
}

// With `picks`, the card says where those versions stand.
function card({ form, cell, evidence }, picks) {
  const heading = el("h3", {}, el("a", { href: linkTo({ case: form.name, cell: "", q: "" }) }, form.title || form.name));
  const source = el(
    "p",
    { class: "source quiet" },
    form.reports.map(({ name, url }, place) => el("span", {}, place === 1 && "also reported as ", url ? el("a", { href: url }, name) : name)),
    el("code", {}, form.name),
    form.distilled && el("span", { class: "tag" }, "distilled"),
  );
  const standing = standingOf(form, picks);
  const remedies = standing.remedies.length || standing.group === "clear" ? standing.remedies : standingOf(form, new Map()).remedies;
  const answer = facts([
    ["Evidence", EVIDENCE.get(evidence)?.[1]],
    ["Your versions", picks.size && standingView(standing, picks, Boolean(evidence))],
    ["Affected", `${form.library}${form.fix ? "" : ":"} ${form.affected}`],
    ["Fix", form.fix && el("strong", { "data-status": form.status }, form.fix)],
    ["Remedy", remedyView(remedies)],
    ["Run for", form.coverage],
    ["Symptom", (evidence || currentView().has("case")) && form.symptom],
    ["Reported on", form.reporter],
    ["Note", form.note],
    ["Found in", cell && cellLink(cell, { class: "hit" }, `${cell.verdict}: ${field(cell, "detail") || cell.id}`)],
  ]);
  return el("article", {}, el("div", {}, heading, source, answer), form.columns.length && gridView(form, picks));
}

// `inPlay` holds the forms on which the picks bear. A search finds the others too.
function sections(hits, picks, inPlay) {
  const size = (name) => hits.filter(({ form }) => form.home === name).length;
  const largestFirst = libraries.toSorted((a, b) => size(b) - size(a));
  const isJudged = (form) => picks.size && inPlay.has(form);
  const titleOf = ({ form, evidence }) => EVIDENCE.get(evidence)?.[0] ?? (isJudged(form) ? GROUPS.get(standingOf(form, picks).group) : form.home);
  const titles = new Set([...[...EVIDENCE.values()].map(([title]) => title), ...GROUPS.values(), ...largestFirst]);
  const titled = hits.map((hit) => [titleOf(hit), hit]);
  return [...titles].map((title) => {
    const cards = titled.filter(([own]) => own === title).map(([, hit]) => card(hit, isJudged(hit.form) ? picks : new Map()));
    return cards.length && el("section", {}, el("h2", {}, title, " ", el("span", { class: "quiet" }, `${cards.length}`)), cards);
  });
}

// On a narrow screen a grid scrolls, and must open at the visitor's own column.
function showYourColumns() {
  const shifts = [...document.querySelectorAll(".scroll:has(.yours)")].map((grid) => {
    const past = grid.querySelector(".yours").getBoundingClientRect().right - grid.getBoundingClientRect().right;
    return [grid, past];
  });
  for (const [grid, past] of shifts) grid.scrollLeft += Math.max(Math.ceil(past) + 4, 0);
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
