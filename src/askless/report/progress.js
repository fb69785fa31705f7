
// The share that is proved, against calls.
function showProgress({ title, basis, sample, calls, counts }, audits) {
  const svg = byId("progress");
  const last = calls.at(-1);
  let spots = [];
  let dot;

  function pick(spot) {
    dot.setAttribute("transform", `translate(${spot.x} ${spot.y})`);
    const share = Math.floor((1000 * counts[spot.at]) / sample) / 10;
    byId("progress-readout").textContent =
      `After ${counted(calls[spot.at], "call")}: ${share}% ` +
      `(${whole(counts[spot.at])} of ${whole(sample)})`;
  }

  function redraw() {
    const across = { name: "calls", low: 0, high: last, step: 1, format: whole };
    const up = { name: title.toLowerCase(), low: 0, high: 100, format: (tick) => `${tick}%` };
    const { x, y, area, left, right, bottom, upTicks } = drawAxes(svg, 290, across, up);
    for (const tick of upTicks) draw(svg, "path", { class: "grid", d: `M${left} ${y(tick)}H${right}` });
    spots = calls.map((call, at) => ({ at, x: x(call), y: y((100 * counts[at]) / sample) }));
    const line = `M${spots.map((spot) => `${spot.x} ${spot.y}`).join("L")}`;
    draw(svg, "path", { class: "under", d: `${line}V${bottom}H${left}z` });
    const band = (call) => `M${x(call - 1)} ${area.y}H${x(call)}V${bottom}H${x(call - 1)}z`;
    draw(svg, "path", { class: "audits", d: audits.map(band).join("") });
    draw(svg, "path", { class: "frame", d: `M${left} ${area.y}V${bottom}H${right}` });
    draw(svg, "path", { class: "curve", d: line });
    dot = draw(svg, "circle", { class: "dot", r: 6 });
    pick(spots.at(-1));
  }

  byId("progress-title").textContent = `${title}, call by call`;
  byId("progress-note").textContent =
    `Measured on ${basis}.` +
    (title === "Coverage" ? " This is an estimate; the figure at the top is a lower bound." : "") +
    (audits.length ? " Grey bands are the audit's calls." : "");
  keepDrawn(byId("progress-section"), redraw);
  pickable(svg, () => spots, pick, Math.abs);
}

if (data.progress?.calls.at(-1)) showProgress(data.progress, data.audits);
