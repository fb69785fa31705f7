
// Two columns: the areas that the closure proved, with the rows and the questions on top.
function showMap({ through, flat, axes, tests, areas }) {
  const FEW = 4; // columns that fit in a sentence
  const MOST_DRAWN = 4000; // rows, and questions
  const REACH = 9; // pixels
  const MARKS = {
    1: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0z",
    "-1": "M0 -2.4l3.6 -3.6l2.4 2.4l-3.6 3.6l3.6 3.6l-2.4 2.4l-3.6 -3.6l-3.6 3.6l-2.4 -2.4l3.6 -3.6l-3.6 -3.6l2.4 -2.4z",
  };
  const svg = byId("map");
  const pickers = [byId("across"), byId("up")];
  const alone = axes.length === 1;
  const conflict = new Set(answers.conflict);
  const spread = (count) => (at) => (at * 0.618034) % 1 < MOST_DRAWN / count;
  const drawnRows = [...rows.points.keys()].filter(spread(rows.points.length));
  const questions = [...answers.points.keys()].filter(
    (at) => conflict.has(at) || (answers.calls[at] >= 0 && spread(answers.count)(at)),
  );
  let shown = alone ? [0] : [0, 1];
  let [spots, rowSpots] = [[], []];
  let cursor;

  const shownAreas = () => areas?.[[...shown].sort((a, b) => a - b).join(",")];
  const shownColumns = () => shown.map((at) => axes[at].column);
  const fixed = () => [...columns.keys()].filter((c) => !shownColumns().includes(c));
  const inView = (point) => shown.map((at) => axes[at]).every(({ column, low, high }) => point[column] >= low && point[column] <= high);
  const axisOf = (at) => {
    const column = columns[axes[at].column];
    const words = (tick) => shorten(tests[tick] ?? textOf(column, tick), 160);
    const format = tests.length || column.levels || column.unit ? words : number;
    return { ...axes[at], name: tests.length ? "test" : column.name, format };
  };

  function drawAreas({ area, bottom }, { shape, runs }) {
    // Cells are stored with the earlier column first. This maps them to pixels either way round.
    const swapped = shown[0] > shown[1];
    const [wide, high] = [area.width / shape[+swapped], area.height / shape[+!swapped]];
    const turn = swapped ? [wide, 0, 0, -high] : [0, -high, wide, 0];
    const paths = { 1: "", 0: "", "-1": "" };
    let cell = 0;
    for (const run of runs) {
      for (let left = Math.floor(run / 3); left; ) {
        const [line, start] = [Math.floor(cell / shape[1]), cell % shape[1]];
        const length = Math.min(left, shape[1] - start);
        paths[(run % 3) - 1] += `M${start} ${line}h${length}v1h${-length}z`;
        [cell, left] = [cell + length, left - length];
      }
    }
    const transform = `matrix(${turn} ${area.x} ${bottom})`;
    draw(svg, "rect", { class: "unknown-area", ...area });
    for (const verdict of [1, -1]) {
      draw(svg, "path", { class: `area ${WORDS[verdict]}`, d: paths[verdict], transform });
    }
  }

  function drawRows(place) {
    const paths = { 1: "", 0: "", "-1": "" };
    rowSpots = drawnRows.filter((at) => inView(rows.points[at])).map((at) => ({ at, ...place(rows.points[at], at, 0.1) }));
    for (const { at, x, y } of rowSpots) paths[rows.verdicts[at]] += `M${x.toFixed(1)} ${y.toFixed(1)}h.01`;
    const size = Math.max(2.4, Math.min(7, svg.clientWidth / 5 / Math.sqrt(drawnRows.length)));
    for (const [verdict, d] of Object.entries(paths)) {
      draw(svg, "path", { class: `rows ${WORDS[verdict]}`, d, "stroke-width": size });
    }
  }

  function drawQuestions(place) {
    spots = questions
      .filter((at) => (byId("show-questions").checked || conflict.has(at)) && inView(answers.points[at]))
      .map((at) => ({ at, ...place(answers.points[at], at, 0.6) }));
    const size = Math.max(0.6, Math.min(1, svg.clientWidth / 75 / Math.sqrt(spots.length)));
    const faultsLast = [...spots].sort((a, b) => conflict.has(a.at) - conflict.has(b.at));
    for (const { at, x, y } of faultsLast) {
      const answer = answers.verdicts[at];
      const transform = `translate(${x} ${y}) scale(${conflict.has(at) ? 1.1 : size})`;
      const kind = `question ${WORDS[answer]}${auditAnswers.has(at) ? " audit" : ""}`;
      draw(svg, "path", { class: kind, d: MARKS[answer], transform });
      if (conflict.has(at)) draw(svg, "circle", { class: "conflict", r: 11, transform });
    }
  }

  function readOut(spot, words, point) {
    cursor.setAttribute("r", spot ? 10 : 0);
    if (spot) cursor.setAttribute("transform", `translate(${spot.x} ${spot.y})`);
    const where = point && (tests[point[0]] ?? described(point, [...shownColumns(), ...fixed()]));
    byId("map-readout").classList.toggle("picked", Boolean(spot));
    byId("map-readout").textContent = point ? `${words} at ${where}` : words;
  }

  function pick(spot, place, count) {
    if (!spot) return pickRow(place);
    const overlap = count > 1 ? ` (${place + 1} of ${count} here: click for the next)` : "";
    readOut(spot, `${sourceOf(spot.at)}${overlap}: ${WORDS[answers.verdicts[spot.at]]}`, answers.points[spot.at]);
  }

  function pickRow({ x, y, clicked }) {
    const gap = (spot) => Math.hypot(spot.x - x, spot.y - y);
    const [spot] = rowSpots.filter((each) => gap(each) <= REACH / 2).sort((a, b) => gap(a) - gap(b));
    if (!spot) return readOut(null, "Point at a question or a row, or step through the questions with ← and →.");
    const name = `${rows.noun === "rows" ? "Row" : "The example in row"} ${rows.numbers[spot.at] ?? "of the sample"}`;
    readOut(spot, `${name}: ${data.estimated ? "estimated " : ""}${WORDS[rows.verdicts[spot.at]]}`, rows.points[spot.at]);
    if (!clicked || rows.noun !== "rows") return;
    const before = svg.getBoundingClientRect().top;
    lookUp(rows.points[spot.at], spot.at);
    scrollBy(0, svg.getBoundingClientRect().top - before); // the answers above may take more room
  }

  function redraw() {
    shown = alone ? [0] : pickers.map((picker) => Number(picker.value));
    const [across, up] = shown.map(axisOf);
    const height = alone ? 190 : Math.max(330, Math.min(520, svg.clientWidth * 0.68));
    const plot = drawAxes(svg, height, across, up ?? null);
    const pattern = { id: "hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse" };
    const hatch = draw(svg, "pattern", { ...pattern, patternTransform: "rotate(45)" });
    draw(hatch, "path", { class: "hatch", d: "M3 0v6" });
    if (shownAreas()) drawAreas(plot, shownAreas());
    draw(svg, "rect", { class: "frame", ...plot.area });
    // With one column, points are spread over a band of heights so that they can be told apart.
    const place = (point, at, band) => ({
      x: plot.x(point[across.column]),
      y: plot.y(alone ? band + 0.3 * ((0.5 + at * 0.618) % 1) : point[up.column]),
    });
    rowSpots = [];
    if (byId("show-rows").checked) drawRows(place);
    drawQuestions(place);
    cursor = draw(svg, "circle", { class: "cursor", r: 0 });
    pickRow({ x: -99, y: -99 });
    byId("map-note").textContent = notes().filter(Boolean).join(" ");
    byId("through").hidden = !shownAreas() || fixed().length <= FEW;
    byId("through").lastElementChild.textContent = described(through, fixed());
  }

  function notes() {
    const cells = shownAreas();
    const drawn = spots.filter(({ at }) => answers.calls[at] >= 0).length;
    return [
      areas && !cells &&
        "Time ran out before this pair's areas were proved. Make the report again with these two " +
          "in --columns, or with more --seconds.",
      cells && fixed().length &&
        `The areas are a slice through ${fixed().length > FEW ? "one point" : described(through, fixed())}. ` +
          "They say nothing about a point with other values there: use “Check a point” for that.",
      cells && flat && "Columns that depend on those shown move with them.",
      fixed().length &&
        "The points are projected from all columns" +
          (cells ? ", so one may lie over an area of another colour." : "."),
      cells && shown.some((at) => !axes[at].byValue) &&
        `Each of the ${counted(cells.shape[0] * cells.shape[1], "cell")} is coloured only if ` +
          "it is proved at every corner.",
      cells && shown.some((at) => axes[at].byValue) &&
        "Along a column with few values, a cell stands for its one value.",
      drawnRows.length < rows.count &&
        `${whole(drawnRows.length)} of the ${whole(rows.count)} ${rows.noun} are drawn.`,
      byId("show-questions").checked && drawn < answers.count &&
        `${whole(drawn)} of the ${counted(answers.count, "question")} are drawn.`,
      columns.length > axes.length &&
        `The lists hold ${axes.length} of the ${whole(columns.length)} columns; --columns picks others.`,
    ];
  }

  function drawLegend() {
    const square = "M-8 -7h16v14h-16z";
    const dots = (verdict) => [
      rows.verdicts.includes(verdict),
      rows.noun === "rows" && !data.refuted ? `${data.estimated && verdict ? "estimated " : ""}${WORDS[verdict]} rows` : rows.noun,
      { class: `rows ${WORDS[verdict]}`, d: "M0 0h.01", "stroke-width": 5 },
    ];
    const entries = [
      [areas, "proved yes", { class: "area yes", d: square }],
      [areas, "proved no", { class: "area no", d: square }],
      [areas, "unknown", { class: "frame unknown-area", d: square }],
      [answers.count, "asked: yes", { class: "question yes", d: MARKS[1] }],
      [answers.count, "asked: no", { class: "question no", d: MARKS[-1] }],
      [auditAnswers.size, "audit: yes", { class: "question audit yes", d: MARKS[1] }],
      [auditAnswers.size, "audit: no", { class: "question audit no", d: MARKS[-1] }],
      [conflict.size, "in conflict", { class: "conflict", d: MARKS[1], transform: "scale(1.3)" }],
      ...[1, -1, 0].map(dots),
    ];
    for (const [, words, mark] of entries.filter(([present]) => present)) {
      const item = add(byId("legend"), "li");
      const size = { viewBox: "-9 -9 18 18", width: 18, height: 18, "aria-hidden": true };
      draw(draw(item, "svg", size), "path", mark);
      item.append(words);
    }
  }

  pickers.forEach((picker, side) => {
    axes.forEach(({ column }, at) => picker.add(new Option(columns[column].name, at, false, at === side)));
    picker.parentElement.hidden = alone;
    picker.addEventListener("change", () => {
      if (pickers[0].value === pickers[1].value) pickers[1 - side].value = shown[side];
      redraw();
    });
  });
  for (const id of ["show-rows", "show-questions"]) byId(id).addEventListener("change", redraw);
  byId("rows-noun").textContent = rows.noun === "rows" ? "Rows" : "Examples";
  byId("show-rows").parentElement.hidden = !rows.count;
  if (!areas) byId("map-title").textContent = data.estimated ? "Where the estimates lie" : "Where the answers lie";
  addEventListener("pageshow", () => setTimeout(redraw)); // after Back, a browser may restore the controls
  drawLegend();
  keepDrawn(byId("map-section"), redraw);
  pickable(svg, () => spots, pick, Math.hypot, REACH);
}

showMap(data.map);
