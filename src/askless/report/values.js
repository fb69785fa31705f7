
// Points are vectors of numbers, as in the library. This turns them into the user's values and back.
const { columns, answers, rows } = data;
const WORDS = { 1: "yes", 0: "unknown", "-1": "no" };
const DAY = 86400;

function unpacked(text) {
  const cells = new Float64Array(Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0)).buffer);
  const width = columns.length;
  return Array.from({ length: cells.length / width }, (_, at) => cells.subarray(at * width, (at + 1) * width));
}
answers.points = unpacked(answers.values);
rows.points = unpacked(rows.values);

function shortestSingle(value) {
  let digits = 1;
  while (digits < 17 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return Number(value.toPrecision(digits));
}

function textOf({ levels, unit, zoned, single }, value) {
  if (levels) return levels[value] ?? "";
  if (!unit || unit === "duration") return String(single ? shortestSingle(value) : value);
  const iso = new Date(1000 * value * (unit === "date" ? DAY : 1)).toISOString().replace(".000", "");
  return { date: iso.slice(0, 10), time: iso.slice(11, -1), datetime: zoned ? iso : iso.slice(0, -1) }[unit];
}

// NaN if the text is no value of this column.
function valueOf({ levels, unit, zoned, single }, text) {
  if (levels) return levels.includes(text) ? levels.indexOf(text) : NaN;
  if (!unit || unit === "duration") {
    const value = /^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?\s*$/i.test(text) ? Number(text) : NaN;
    return single && shortestSingle(Math.fround(value)) === value ? Math.fround(value) : value;
  }
  const forms = {
    date: [/^\d{4}-\d\d-\d\d$/, `${text}T00:00Z`],
    time: [/^\d\d:\d\d[:.\d]*$/, `1970-01-01T${text}Z`],
    datetime: zoned ? [/^[-\d]{10}T[:.\d]+(Z|[-+]\d\d:\d\d)$/, text] : [/^[-\d]{10}T[:.\d]+$/, `${text}Z`],
  };
  const [pattern, iso] = forms[unit];
  return pattern.test(text) ? Date.parse(iso) / 1000 / (unit === "date" ? DAY : 1) : NaN;
}

const described = (point, order = columns.keys()) =>
  [...order].map((c) => `${columns[c].name} = ${textOf(columns[c], point[c])}`).join(", ");
const same = (one, other) => one.every((value, c) => value === other[c]);

const auditAnswers = new Set(answers.audits);
function sourceOf(at) {
  const call = answers.calls[at];
  if (call <= 0) return call ? "An example, on trust" : "A given answer";
  return `Call ${whole(call)}${auditAnswers.has(at) ? ", for the audit" : ""}`;
}
