// What the page's scripts share. Text only ever enters the page through textContent.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const whole = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
const number = (value) => String(Number(value.toPrecision(12)));

function add(parent, tag, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

function draw(parent, tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

// At most about `most` round values in an axis's range, no closer than its step.
function ticks({ low, high, step = 0 }, most) {
  const rough = Math.max((high - low) / Math.max(2, most), step);
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / gap);
  const count = Math.floor(high / gap + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, at) => (first + at) * gap);
}

const shorten = (text, pixels) =>
  text.length * 8 > pixels ? `${text.slice(0, Math.max(1, pixels / 8 - 1))}…` : text;

// Empties the chart and draws its axes at the size on screen, so that text is never scaled down.
// Returns the plot's box, and functions from values to pixels. `up` may be null.
function drawAxes(svg, height, across, up) {
  svg.replaceChildren();
  const width = svg.getBoundingClientRect().width;
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const upTicks = up ? ticks(up, height / 55) : [];
  const upText = up?.format ?? number;
  const left = 14 + 7.5 * Math.max(0, ...upTicks.map((tick) => upText(tick).length));
  const box = { left, right: width - 14, top: up ? 30 : 8, bottom: height - 46 };
  const scale = ({ low, high }, from, to) => (value) =>
    from + ((value - low) / (high - low)) * (to - from);
  const x = scale(across, box.left, box.right);
  const y = scale(up ?? { low: 0, high: 1 }, box.bottom, box.top);
  const acrossText = across.format ?? number;
  const longest = Math.max(4, ...ticks(across, 10).map((tick) => acrossText(tick).length));
  for (const tick of ticks(across, Math.min(12, (box.right - left) / (7.5 * longest + 20)))) {
    const half = 3.7 * acrossText(tick).length;
    const place = { x: Math.max(half, Math.min(x(tick), width - half)), y: box.bottom + 20 };
    draw(svg, "path", { class: "frame", d: `M${x(tick)} ${box.bottom}v5` });
    draw(svg, "text", { ...place, "text-anchor": "middle" }, acrossText(tick));
  }
  for (const tick of upTicks) {
    draw(svg, "path", { class: "frame", d: `M${left} ${y(tick)}h-5` });
    draw(svg, "text", { x: left - 9, y: y(tick) + 4, "text-anchor": "end" }, upText(tick));
  }
  const corner = { class: "name", x: box.right, y: height - 5, "text-anchor": "end" };
  draw(svg, "text", corner, `${shorten(across.name, width - 40)} →`);
  if (up) draw(svg, "text", { class: "name", x: 2, y: 15 }, `↑ ${shorten(up.name, width - 40)}`);
  const area = { x: left, y: box.top, width: box.right - left, height: box.bottom - box.top };
  return { ...box, area, x, y, upTicks };
}

// Lets the pointer and the arrow keys pick one of the spots that `spots()` gives, in pixels.
// `pick` gets the spot and all those within `reach`; or, if there is none, nothing and the place.
// Each click moves on among spots that overlap.
function pickable(svg, spots, pick, distance = Math.hypot, reach = Infinity) {
  let current = -1;
  let clicked = -1;
  const choose = (at, near = [at]) => spots().length && pick(spots()[(current = at)], near.indexOf(at), near.length);
  const point = (event) => {
    const corner = svg.getBoundingClientRect();
    const [x, y] = [event.clientX - corner.left, event.clientY - corner.top];
    const gaps = spots().map((spot) => distance(spot.x - x, spot.y - y));
    const most = reach === Infinity ? Math.min(...gaps) : reach * (event.pointerType === "touch" ? 2 : 1);
    const near = [...gaps.keys()].filter((at) => gaps[at] <= most).sort((a, b) => gaps[a] - gaps[b]);
    if (!near.length) return pick(null, { x, y, clicked: event.type === "pointerdown" });
    if (event.type !== "pointerdown") return choose(near.includes(clicked) ? clicked : near[0], near);
    choose((clicked = near[(near.indexOf(clicked) + 1) % near.length]), near);
  };
  svg.addEventListener("pointermove", point);
  svg.addEventListener("pointerdown", point);
  svg.addEventListener("keydown", (event) => {
    const last = spots().length - 1;
    const to = { ArrowRight: current + 1, ArrowLeft: current - 1, Home: 0, End: last }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    choose(Math.max(0, Math.min(last, to)));
  });
}

// Draws now, and again whenever the section's width changes.
function keepDrawn(section, redraw) {
  section.hidden = false;
  let width = section.clientWidth;
  redraw();
  new ResizeObserver(() => {
    if (width === section.clientWidth) return;
    width = section.clientWidth;
    requestAnimationFrame(redraw);
  }).observe(section);
}
