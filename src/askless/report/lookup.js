
// The label of a row or a point, with the answers behind it.
const MOST_MATCHES = 20;
const NEAREST = 5;

const quoted = (word) => (/^[\w.,=:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const whyCommand = (point) => {
  const pairs = columns.map((column, c) => `${column.name}=${textOf(column, point[c])}`.replaceAll(",", "\\,"));
  return `askless why ${data.journal} --at ${quoted(pairs.join(","))}`;
};

function say(verdict, words, cited = [], command = "") {
  const box = byId("verdict");
  box.replaceChildren();
  box.className = WORDS[verdict];
  add(box, "p", words);
  const list = add(box, "ul");
  for (const at of cited) {
    add(list, "li", `${sourceOf(at)}: ${WORDS[answers.verdicts[at]]} at ${described(answers.points[at])}`);
  }
  if (command) add(box, "pre", command).className = "command";
}

function judge(point, row = rows.noun === "rows" ? rows.points.findIndex((other) => same(point, other)) : -1) {
  const subject = rows.numbers[row] === undefined ? "This point" : `Row ${rows.numbers[row]}`;
  const label = (verdict, fails) => `${subject} is a ${WORDS[verdict]}${fails ? ` (it fails ${fails})` : ""}`;
  const own = answers.points.findIndex((other) => same(point, other));
  if (own >= 0) {
    const fails = answers.criteria.find(({ passed }) => passed[own] < 0)?.name;
    const how = answers.calls[own] < 0 ? "it was given as good" : "the oracle said so";
    return say(answers.verdicts[own], `${label(answers.verdicts[own], fails)}: ${how}.`, [own]);
  }
  if (data.refuted) return say(0, `${subject} is unknown: it was not asked, and nothing can be inferred.`);
  const outside = columns.find(({ lower, upper }, c) => point[c] < lower || point[c] > upper);
  if (outside) {
    const ends = `${textOf(outside, outside.lower)} to ${textOf(outside, outside.upper)}`;
    return say(0, `${subject} is unknown: nothing is claimed unless ${outside.name} is from ${ends}.`);
  }
  const known = rows.verdicts[row];
  if (known === 0) return say(0, `${subject} is unknown: the answers so far do not force it.`);
  if (known && data.estimated) {
    const near = nearest(point, [...answers.points.keys()]).slice(0, NEAREST);
    return say(known, `${label(known)}, estimated and not proved. The nearest answers:`, near);
  }
  const failing = answers.criteria[rows.fails[row]];
  // One rule may span all levels, but the library still claims nothing about a new combination.
  const levelsOf = (other) => columns.every(({ category }, c) => !category || other[c] === point[c]);
  for (const verdict of known ? [known] : [...answers.points, ...rows.points].some(levelsOf) ? [1, -1] : []) {
    const { cited, fails } = proofOf(point, verdict, known, failing);
    if (cited) return say(verdict, `${label(verdict, fails)}, if the assumption holds. These answers force it:`, cited);
  }
  if (known) {
    const words = `${label(known, failing?.name)}, if the assumption holds. This lists the answers that force it:`;
    return say(known, words, [], whyCommand(point));
  }
  say(0, `${subject} is unknown here. This command settles it:`, [], whyCommand(point));
}

const fields = columns.map((column, c) => {
  const label = add(byId("fields"), "label");
  add(label, "span", column.name);
  const field = add(label, column.levels ? "select" : "input");
  for (const level of column.levels ?? []) field.add(new Option(level, level));
  field.value = textOf(column, data.map.through[c]);
  return field;
});

function lookUp(point, row) {
  fields.forEach((field, c) => (field.value = textOf(columns[c], point[c])));
  judge(point, row);
}

function findRows(query) {
  const list = byId("matches");
  const elsewhere = (number) => `askless why ${data.journal} --row ${number}`;
  list.replaceChildren();
  if (/^\d+$/.test(query)) {
    const [number, row] = [Number(query), rows.numbers.indexOf(Number(query))];
    if (row >= 0) return lookUp(rows.points[row], row);
    if (number >= rows.count) return say(0, `The rows are numbered from 0 to ${rows.count - 1}.`);
    if (rows.whole) return say(0, `Row ${number} is unknown: it has an empty cell.`);
    return say(0, `Row ${number} is unknown here, as the page holds a sample. This command settles it:`, [], elsewhere(number));
  }
  // Each term is "column=value", or a value of any column.
  const terms = query.split(",").map((term) => {
    const [name, text] = term.includes("=") ? term.split(/=(.*)/).map((part) => part.trim()) : [null, term.trim()];
    const values = columns.map((column) => ([null, column.name].includes(name) ? valueOf(column, text) : NaN));
    return (point) => values.some((value, c) => point[c] === value);
  });
  const found = [...rows.points.keys()].filter((row) => terms.every((holds) => holds(rows.points[row])));
  for (const row of found.slice(0, MOST_MATCHES)) {
    const name = rows.numbers[row] === undefined ? "A row" : `Row ${rows.numbers[row]}`;
    const button = add(add(list, "li"), "button", `${name}, ${WORDS[rows.verdicts[row]]}: ${described(rows.points[row])}`);
    button.addEventListener("click", () => lookUp(rows.points[row], row));
  }
  if (found.length === 1) return lookUp(rows.points[found[0]], found[0]);
  const first = found.length > MOST_MATCHES ? ` The first ${MOST_MATCHES} are listed.` : "";
  say(0, `${counted(found.length, "row")} found${rows.whole ? "" : " in the page's sample"}.${first}`);
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  findRows(byId("query").value.trim());
});
byId("point").addEventListener("submit", (event) => {
  event.preventDefault();
  const point = columns.map((column, c) => valueOf(column, column.levels ? fields[c].value : fields[c].value.trim()));
  const unread = columns.findIndex((_, c) => !Number.isFinite(point[c]));
  if (unread < 0) return judge(point);
  say(0, `${columns[unread].name} needs a value like ${textOf(columns[unread], data.map.through[unread])}.`);
});
byId("point").addEventListener("input", () => byId("verdict").replaceChildren()); // it was for another point
byId("search").hidden = rows.noun !== "rows";
byId("lookup-section").hidden = false;
