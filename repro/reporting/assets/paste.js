// Finds the exceptions in pasted text, with their frames. It follows issues/paste.py and issues/tracebacks.py.

const MESSAGE_LIMIT = 1000;
const LINE_LIMIT = 2000;
const COLOUR = /(?:\x1b|\\x1b|\\u001b|\\033|\^\[|\u241b|\ufffd)?\[[0-9;]{1,30}m|\x1b\[[0-9;?]{0,30}[A-Za-z]/g;
const ENTITIES = new Map(Object.entries({ quot: '"', lt: "<", gt: ">", amp: "&", nbsp: " ", "#39": "'", "#x27": "'", "#34": '"' }));
const TAG = /<\/?(?:a|b|code|details|p|pre|summary)(?: [^<>\n]{0,600})?>/g;
const LINK = /\[([^[\]\n]{1,400})\]\((?:https?|file|vscode-notebook-cell):[^\s()]{1,600}\)/g;
const RUN_TOGETHER = /File "[^"]{1,400}", line \d{1,7}, in \S{1,200} +[^\s"']|(?:\.py in |\.py:\d{1,7}, in ).{0,1500}?-> \d/;
const LINE_START = new RegExp(
  String.raw`(?<!File )(?=File "[^"]{1,400}", line \d|(?<!\S)\S{1,400}\.py in [\w<]{0,80}>?\(|File \S{1,400}\.py:\d` +
    String.raw`|Traceback \(most|During handling of|The above exception|(?<!\S)-{1,4}> \d` +
    String.raw`|(?<!\S)[\w.]{0,200}(?:Error|Exception)(?: \(see above for traceback\))?: )`,
);
const EXCEPTION_LINE = /^\s{0,40}(?:E {1,9})?[\w.]{0,200}(?:Error|Exception|[a-z][A-Z][a-z]{1,40}): /;
const QUOTED_EXCEPTION = /`([\w.]{0,200}(?:Error|Exception): [^`]{1,1000})`[ ,.][^`]{0,1000}$/;
const PYTHON_FRAME = /File "([^"]{1,400})", line (\d{1,7})(?:,? in(.*))?/;
const PYTEST_FRAME = /^(\S{1,400}\.py):(\d{1,7}): in ([\w.<>*]{0,200})$/;
const NEW_IPYTHON_FRAME = /^File (.{1,400}?\.py):(\d{1,7})(?:, in ([\w.<>*]{0,200})|$)/;
const OLD_IPYTHON_FRAME = /^(.{1,400}?\.py)c? in\b ?()([\w.<>*]{0,200})(?:\(|$)/;
const NOTEBOOK_CELL = /^(?:<ipython-input-|Cell In ?\[|Input In \[|.{1,400}\.ipynb Cell )/;
const ARROW = /^-{1,6}> ?\d{1,7}(?: .*)?$/;
const EXCEPTION = /^(?:E +)?((?:\w{1,80}\.){0,12})([A-Z_]\w{0,80})(?: \(see above for traceback\))?(?::(.*)|$)/;
const MENTION =
  /(?<![A-Z])((?:[A-Z][A-Za-z]{0,60})?(?:Error|Exception)|(?<=[a-z]\.)[A-Z][a-z]{1,30}[A-Z][A-Za-z]{1,60})(?: \(see above for traceback\))?: /;
const HEADING = /Traceback \(most recent call last\)|^(?:During handling of the above|The above exception was the direct|Exception in thread)/;

// A pattern that only Python can read matches nothing.
function regExp([source, flags]) {
  try {
    return new RegExp(source, flags);
  } catch {
    return /(?!)/;
  }
}

const APPENDIX = regExp(data.errorRules.appendix ?? ["(?!)", ""]);

function withoutMarkup(line) {
  if (!EXCEPTION_LINE.test(line)) return line.replace(QUOTED_EXCEPTION, "$1").replaceAll("`", "");
  const ticks = line.split("`").length - 1;
  return line.trimEnd().replace(ticks > 2 && line.includes("```") ? /```$/ : ticks % 2 ? /`$/ : /$/, "");
}

// A logger that put something before a frame puts the same before the next lines, but for its numbers.
function withoutPrefix(prefix, line) {
  const tokens = line.matchAll(/\d+|\S/g);
  let end = 0;
  for (const expected of prefix) {
    const token = tokens.next().value;
    if (!token || !(token[0] === expected || (/\d/.test(token[0]) && /\d/.test(expected)))) return line;
    end = token.index + token[0].length;
  }
  return line.slice(end);
}

// Each line, and whether it was cut from a flattened traceback.
function* linesOf(pasted) {
  const text = pasted
    .replace(COLOUR, "")
    .replace(/&(#?\w{2,4});/g, (whole, name) => ENTITIES.get(name) ?? whole)
    .replace(TAG, "")
    .replace(LINK, "$1")
    .replace(/[\u201c\u201d]/g, '"')
    .replace(/[\u2018\u2019]/g, "'")
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(/[\u200b\ufeff]/g, "");
  // A JSON log holds a whole traceback in one string.
  const unescaped = (line) => line.replace(/\\([n\\"'])/g, (_, sign) => (sign === "n" ? "\n" : sign)).split("\n");
  let prefix = [];
  for (const quoted of text.split(/\r\n?|\n/).flatMap((line) => (line.includes("\\n  File ") ? unescaped(line) : line))) {
    const line = withoutMarkup(quoted.replace(/^[ \t]*(?:>[ \t]?)+/, ""));
    if (RUN_TOGETHER.test(line)) {
      for (const part of line.split(LINE_START)) yield [part.trim(), true];
      continue;
    }
    const start = line.indexOf('File "');
    if (start >= 0 && start <= 200) prefix = line.slice(0, start).match(/\d+|\S/g) ?? [];
    yield [withoutPrefix(prefix, line).trim(), false];
  }
}

function frameIn(text, runsOn) {
  let found = PYTHON_FRAME.exec(text);
  if (found) {
    const [name, ...source] = (found[3] ?? "").trim().split(" ");
    const isName = /^[\w<>*]*$/.test(name);
    return { path: found[1], line: found[2], name: isName ? name : "", hasLine: true, awaitsSource: !runsOn || (isName && !source.length) };
  }
  if ((found = PYTEST_FRAME.exec(text))) return { path: found[1], name: found[3], hasLine: true, awaitsSource: true };
  if ((found = NEW_IPYTHON_FRAME.exec(text) ?? OLD_IPYTHON_FRAME.exec(text))) {
    return { path: found[1], name: (found[3] ?? "").split(".").at(-1), hasLine: Boolean(found[2]) };
  }
  return NOTEBOOK_CELL.test(text) ? { path: "<cell>", name: "" } : null;
}

// Each has a type, a message, and frames unless the text only quotes it.
function failuresIn(pasted) {
  const failures = [];
  let [stack, open, isQuoted, inThread] = [[], null, false, false];
  const start = (type, message) => {
    // A sentence such as "see train.py in main()" reads like a frame of IPython's, but gets no line.
    const frames = !isQuoted && stack.some((frame) => frame.hasLine) ? stack : [];
    open = { type, message: message.trim(), frames, inThread: inThread || frames.some(({ path }) => path.endsWith("threading.py")) };
    failures.push(open);
    [stack, isQuoted, inThread] = [[], false, false];
  };
  const readOther = (text) => {
    const last = stack.at(-1);
    const [, module, name, message] = EXCEPTION.exec(text) ?? [];
    const mention = MENTION.exec(text);
    // Indentation is often lost, so only its name tells an exception from code or from a line of the log.
    const isClass = () => !last.awaitsSource && /[a-z]/.test(name) && (module || /^[A-Z][a-z]+[A-Z]\w*[a-z]/.test(name));
    if (name && last && (/(Error|Exception|Interrupt)$/.test(name) || isClass())) start(name, message ?? "");
    else if (last?.awaitsSource) last.awaitsSource = !text;
    else if (mention && !(last && /^\d+( |$)/.test(text))) start(mention[1], text.slice(mention.index + mention[0].length));
    else if (open && (text || !open.message) && open.message.length < MESSAGE_LIMIT) open.message = `${open.message}\n${text}`.trim();
    else open = null;
  };
  for (const [text, runsOn] of linesOf(pasted)) {
    const frame = frameIn(text.slice(0, LINE_LIMIT), runsOn);
    if (HEADING.test(text)) {
      [stack, open, isQuoted] = [[], null, false];
      inThread ||= text.startsWith("Exception in thread");
    } else if (frame) {
      open = null;
      stack.push(frame);
    } else if (!ARROW.test(text)) readOther(text);
    else if (stack.length) stack.at(-1).hasLine = true;
    // What follows is an older stack that the message quotes. No exception passed through it.
    if (!stack.length && APPENDIX.test(text)) [open, isQuoted] = [null, true];
  }
  const own = (message) => message.split(APPENDIX)[0].trim().slice(0, MESSAGE_LIMIT);
  return failures.map((failure) => ({ ...failure, message: own(failure.message) }));
}
