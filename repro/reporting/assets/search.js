// The cases that a query names: by a report's number, by a pasted error, or by words.
// An error is compared as issues/case_match.py does it. Naming the wrong case is worse than naming none.

const FAILURE_LIMIT = 200;
const STRENGTH = ["traceback", "message", "common message", "another message", "interrupted", "another place", "another failure"];
const rules = data.errorRules;
const libraryModules = new Set(data.forms.map((form) => form.errors.module));

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const isLike = (glob, text) => new RegExp(`^${escaped(glob).replaceAll("\\*", ".*").replaceAll("\\?", ".")}$`).test(text);
const names = (text, ...words) => words.some((word) => word && new RegExp(`(?<![\\w-])${escaped(word)}(?!\\w)`, "i").test(text));

// The dotted name of the frame's module, from its path on the visitor's machine.
function moduleOf(frame) {
  const path = frame.path.replace(/[\\/]+/g, "/").replace(/(?:\/\**init\**|\/?_init_)\.py$/, "/__init__.py");
  const installed = /^.*(?:^|\/)(?:site|dist)-packages\/(?:[^/]*\.egg\/)?/.exec(path);
  const root = installed ?? /^(?:.*\/lib(?:64)?\/python\d[.\d]*\/|[A-Za-z]:.*\/[Ll]ib\/)/.exec(path);
  const parts = path.slice(root?.[0].length ?? 0).replace(/(\/__init__)?\.py$/, "").split("/");
  // Some releases move their code to `<module>_core`.
  const plain = (part) => part.replace(/_core$/, "");
  const folders = path.endsWith("/__init__.py") ? parts : parts.slice(0, -1);
  const [top, ...rest] = parts.slice(installed ? 0 : Math.max(folders.findLastIndex((part) => libraryModules.has(plain(part))), 0));
  return [plain(top), ...rest].join(".");
}

const isOf = (form, frame) => (frame.module ??= moduleOf(frame)).split(".")[0] === form.errors.module;

function isAt(place, frame) {
  const [modules, functions] = place.split(":");
  // Markdown turns `__init__` into `init`, or into `**init**` when it is copied back.
  const spellings = [frame.name || "<module>", `__${frame.name.replaceAll("*", "")}__`];
  return isLike(modules, (frame.module ??= moduleOf(frame))) && spellings.some((name) => isLike(functions || "*", name));
}

// Where a pasted message ends is not known, and it may have been wrapped.
function matchingWords(error, { type, message, frames }) {
  const readings = [message.split("\n")[0], message, message.replace(/\s+/g, " ")];
  // A symptom sees a syntax error's place in its message. Python prints it as a last frame instead.
  if (frames.length && /^(Syntax|Indentation|Tab)Error$/.test(type)) {
    readings.push(`${readings[0]} (${frames.at(-1).path.split(/[\\/]/).at(-1)}, line ${frames.at(-1).line})`);
  }
  return readings.map((reading) => regExp(error.message).exec(reading)).find(Boolean)?.[0];
}

// Whether a message with no traceback points to this bug and no other.
function isTelling(form, error, words, text) {
  if (error.standsFor === "thread" && !/\bthread/i.test(text)) return false;
  const library = [form.library, form.errors.module];
  if (new RegExp(rules.stockType).test(error.type) || new RegExp(rules.stockWords).test(words)) return names(words, ...library);
  return words.length >= (names(text, ...library, error.inside.split(":")[1]) ? rules.shortestTelling : rules.tellingAlone);
}

// The case's own function stands for one of the visitor's, unless a real form knows the library's own place.
function standsIn(form, error, failure) {
  if (!error.standsFor || data.forms.some((other) => other !== form && other.name === form.name)) return false;
  if (!failure.frames.some((frame) => isOf(form, frame))) return false;
  if (error.standsFor === "thread") return failure.inThread;
  return error.standsFor === "script" || failure.frames.some((frame) => isAt(`*:${error.inside.split(":")[1]}`, frame));
}

function* evidenceFor(form, failures, text) {
  const { hangsIn, raises } = form.errors;
  const interrupts = failures.filter(({ type }) => hangsIn && type === "KeyboardInterrupt");
  if (interrupts.some(({ frames }) => frames.some((frame) => isAt(hangsIn, frame)))) yield "interrupted";
  for (const error of raises) {
    const alike = failures.filter(({ type }) => type === error.type);
    for (const failure of alike) {
      const [words, frames] = [matchingWords(error, failure), failure.frames];
      if (words === undefined) {
        const innermost = frames.findLast((frame) => isOf(form, frame)) ?? frames.at(-1);
        if (innermost && error.inside && isAt(error.inside, innermost)) yield "another message";
      } else if (frames.length && error.inside) {
        yield frames.some((frame) => isAt(error.inside, frame)) || standsIn(form, error, failure) ? "traceback" : "another place";
      } else if (!error.inside || !alike.some((other) => other.frames.length)) {
        // People quote the message above its traceback. The traceback then decides.
        yield isTelling(form, error, words, text) ? "message" : "common message";
      }
    }
  }
}

function byError(failures, text) {
  const headlines = failures.filter(({ message }) => message.length >= rules.shortestTelling).map(({ type, message }) => `${type}: ${message.split("\n")[0]}`);
  const found = data.forms.flatMap((form) => {
    const evidence = [...evidenceFor(form, failures, text)].sort((a, b) => STRENGTH.indexOf(a) - STRENGTH.indexOf(b))[0];
    if (evidence) return { form, evidence, cell: form.trials.findLast((cell) => cell.verdict === "bug") };
    const cell = form.trials.find((cell) => cell.verdict === "other" && headlines.some((line) => field(cell, "detail").startsWith(line)));
    return cell ? { form, evidence: "another failure", cell } : [];
  });
  const told = found.filter(({ evidence }) => evidence === "message");
  if (new Set(told.map(({ form }) => form.name)).size > 1) told.forEach((hit) => (hit.evidence = "common message"));
  const matches = found.filter(({ evidence }) => ["traceback", "message"].includes(evidence));
  // The forms of one case are one answer.
  const twins = data.forms.flatMap((form) => {
    const match = matches.find((hit) => hit.form === form) ?? matches.find((hit) => hit.form.name === form.name);
    return match ? { form, evidence: match.evidence, cell: match.form === form ? match.cell : undefined } : [];
  });
  return (matches.length ? twins : found).sort((a, b) => STRENGTH.indexOf(a.evidence) - STRENGTH.indexOf(b.evidence));
}

function byReport(query) {
  const [, repository, number] =
    /^(?:https?:\/\/)?[^/\s]+\/([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(\d+)(?:[/#?]\S*)?$/.exec(query) ?? /^(?:([\w./-]*)#)?(\d+)$/.exec(query) ?? [];
  if (!number) return null;
  const ending = repository ? `/${repository}#${number}`.toLowerCase() : `#${number}`;
  return data.forms.filter((form) => form.reports.some(({ name }) => `/${name.toLowerCase()}`.endsWith(ending))).map((form) => ({ form }));
}

const spaced = (text) => ` ${text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ")} `;
let spacedLines;

// All the words must be in the description, or all in one line of a failure. A word may be the start of a longer one.
function byWords(query, isError) {
  const words = [...new Set(spaced(query).split(" "))].filter(Boolean).map((word) => (/^\d+$/.test(word) ? ` ${word} ` : ` ${word}`));
  const holds = (text) => words.every((word) => text.includes(word));
  spacedLines ??= data.lines.map(spaced);
  const lineHolds = spacedLines.map(holds);
  const cellHolds = (cell) =>
    ["detail", "signature", "cause", "traceback"].some((name) => data.texts[cell.text[FIELDS.indexOf(name)]].some((line) => lineHolds[line]));
  return data.forms.flatMap((form) => {
    const cell = ["bug", "other"].map((verdict) => form.trials.findLast((one) => one.verdict === verdict && cellHolds(one))).find(Boolean);
    const messages = form.errors.raises.map(({ message }) => message[0].replace(/\\[A-Za-z]/g, " "));
    const described = [form.name, form.title, form.symptom, form.note, form.workaround, ...messages, ...form.reports.map(({ name }) => name)];
    const hasMessage = !isError && form.errors.raises.some(({ message }) => regExp(message).exec(query)?.[0]);
    return cell || hasMessage || holds(spaced(described.join(" "))) ? { form, cell, evidence: isError ? "words" : "" } : [];
  });
}

// Each hit has a form, and may have a cell. If the query holds an error, each has its evidence too.
function search(query) {
  if (!/[\p{L}\p{N}]/u.test(query)) return data.forms.map((form) => ({ form }));
  // Those with a traceback first: in a long log they must outlast the limit.
  const failures = failuresIn(query).sort((a, b) => !a.frames.length - !b.frames.length).slice(0, FAILURE_LIMIT);
  const hits = failures.length ? byError(failures, query) : [];
  // One line may be the start of an error that is still being typed.
  if (hits.length || failures.some(({ frames }) => frames.length)) return hits;
  return byReport(query.trim()) ?? byWords(query, failures.length > 0);
}
