
// Two columns: the areas that the closure proved, with the rows and the questions on top.
function showMap({ through, flat, columns, tests, rows, questions, areas }) {
  const FEW = 4; // columns that fit in a sentence
  const WORDS = { 1: "yes", 0: "unknown", "-1": "no" };
  const MARKS = {
    1: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0z",
    "-1": "M0 -2.4l3.6 -3.6l2.4 2.4l-3.6 3.6l3.6 3.6l-2.4 2.4l-3.6 -3.6l-3.6 3.6l-2.4 -2.4l3.6 -3.6l-3.6 -3.6l2.4 -2.4z",
  };
  const svg = byId("map");
  const pickers = [byId("across"), byId("up")];
  const width = through.length;
  const alone = columns.length === 1;
  const conflict = new Set(questions.conflict);
  const isAudit = (at) => questions.purposes[at].startsWith("audit");
  let shown = alone ? [0] : [0, 1];
  let spots = [];
  let cursor;

  const shownAreas = () => areas?.[[...shown].sort((a, b) => a - b).join(",")];
  const fixed = () =>
    through
      .filter(([name]) => !shown.some((at) => columns[at].name === name))
      .map(([name, value]) => `${name} = ${Number(value.toPrecision(7))}`);
  const valueText = (value) => tests[value] ?? number(value);
  const inView = (values, at) =>
    shown.every((c) => {
      const slack = (columns[c].high - columns[c].low) / 1000; // the values are rounded
      return values[c][at] >= columns[c].low - slack && values[c][at] <= columns[c].high + slack;
    });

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
    rows.verdicts.forEach((verdict, at) => {
      const { x, y } = place(rows.values, at, 0.1);
      if (inView(rows.values, at)) paths[verdict] += `M${x.toFixed(1)} ${y.toFixed(1)}h.01`;
    });
    const size = Math.max(2.4, Math.min(7, svg.clientWidth / 5 / Math.sqrt(rows.verdicts.length)));
    for (const [verdict, d] of Object.entries(paths)) {
      draw(svg, "path", { class: `rows ${WORDS[verdict]}`, d, "stroke-width": size });
    }
  }

  function drawQuestions(place) {
    const wanted = (at) => byId("show-questions").checked || conflict.has(at);
    spots = questions.answers
      .map((_, at) => ({ at, ...place(questions.values, at, 0.6) }))
      .filter(({ at }) => wanted(at) && inView(questions.values, at));
    const size = Math.max(0.6, Math.min(1, svg.clientWidth / 75 / Math.sqrt(spots.length)));
    const faultsLast = [...spots].sort((a, b) => conflict.has(a.at) - conflict.has(b.at));
    for (const { at, x, y } of faultsLast) {
      const answer = questions.answers[at];
      const transform = `translate(${x} ${y}) scale(${conflict.has(at) ? 1.1 : size})`;
      const kind = `question ${WORDS[answer]}${isAudit(at) ? " audit" : ""}`;
      draw(svg, "path", { class: kind, d: MARKS[answer], transform });
      if (conflict.has(at)) draw(svg, "circle", { class: "conflict", r: 11, transform });
    }
  }

  function pick({ at, x, y }) {
    cursor.setAttribute("transform", `translate(${x} ${y})`);
    cursor.setAttribute("r", 10);
    const call = questions.calls[at];
    const given = questions.purposes[at] === "example" ? "An example, on trust" : "A given answer";
    const source = call ? `Call ${whole(call)}${isAudit(at) ? ", for the audit" : ""}` : given;
    const order = [...new Set([...shown, ...columns.keys()])].slice(0, 8);
    const where = order.map((c) => `${columns[c].name} = ${valueText(questions.values[c][at])}`);
    byId("map-readout").textContent =
      `${source}: ${WORDS[questions.answers[at]]} at ${where.join(", ")}` +
      (order.length < width ? ", …" : "");
  }

  function redraw() {
    const [across, up] = shown.map((at) => columns[at]);
    const height = alone ? 190 : Math.max(330, Math.min(560, svg.clientWidth * 0.68));
    const named = tests.length && { name: "test", format: (tick) => shorten(valueText(tick), 130) };
    const plot = drawAxes(svg, height, { ...across, ...named }, up ?? null);
    const pattern = { id: "hatch", width: 6, height: 6, patternUnits: "userSpaceOnUse" };
    const hatch = draw(svg, "pattern", { ...pattern, patternTransform: "rotate(45)" });
    draw(hatch, "path", { class: "hatch", d: "M3 0v6" });
    if (shownAreas()) drawAreas(plot, shownAreas());
    draw(svg, "rect", { class: "frame", ...plot.area });
    // With one column, points are spread over a band of heights so that they can be told apart.
    const place = (values, at, band) => ({
      x: plot.x(values[shown[0]][at]),
      y: plot.y(alone ? band + 0.3 * ((0.5 + at * 0.618) % 1) : values[shown[1]][at]),
    });
    if (byId("show-rows").checked) drawRows(place);
    drawQuestions(place);
    cursor = draw(svg, "circle", { class: "cursor", r: 0 });
    byId("map-readout").hidden = !spots.length;
    byId("map-readout").textContent = "Point at a question, or step through them with ← and →.";
    byId("map-note").textContent = notes().filter(Boolean).join(" ");
    byId("through").hidden = !shownAreas() || fixed().length <= FEW;
    byId("through").lastElementChild.textContent = fixed().join(", ");
  }

  function notes() {
    const cells = shownAreas();
    const unseen = questions.count - spots.filter(({ at }) => questions.purposes[at] !== "example").length;
    return [
      areas && !cells &&
        "Time ran out before this pair's areas were proved. Make the report again with these two " +
          "in --columns, or with more --seconds.",
      cells && fixed().length &&
        `The areas are a slice through ${fixed().length > FEW ? "one point" : fixed().join(", ")}.`,
      cells && flat && "Columns that depend on those shown move with them.",
      width > shown.length &&
        "The points are projected from all columns" +
          (cells ? ", so one may lie over an area of another colour." : "."),
      cells && shown.some((at) => !columns[at].byValue) &&
        `Each of the ${counted(cells.shape[0] * cells.shape[1], "cell")} is coloured only if ` +
          "it is proved at every corner.",
      cells && shown.some((at) => columns[at].byValue) &&
        "Along a column with few values, a cell stands for its one value.",
      rows.verdicts.length < rows.count &&
        `${whole(rows.verdicts.length)} of the ${whole(rows.count)} ${rows.noun} are drawn.`,
      byId("show-questions").checked && unseen > 0 &&
        `${whole(questions.count - unseen)} of the ${counted(questions.count, "question")} are drawn.`,
      width > columns.length &&
        `The lists hold ${columns.length} of the ${whole(width)} columns; --columns picks others.`,
    ];
  }

  function drawLegend() {
    const square = "M-8 -7h16v14h-16z";
    const dots = (verdict) => [
      rows.verdicts.includes(verdict),
      rows.noun === "rows" && areas ? `${WORDS[verdict]} rows` : rows.noun,
      { class: `rows ${WORDS[verdict]}`, d: "M0 0h.01", "stroke-width": 5 },
    ];
    const entries = [
      [areas, "proved yes", { class: "area yes", d: square }],
      [areas, "proved no", { class: "area no", d: square }],
      [areas, "unknown", { class: "frame unknown-area", d: square }],
      [questions.count, "asked: yes", { class: "question yes", d: MARKS[1] }],
      [questions.count, "asked: no", { class: "question no", d: MARKS[-1] }],
      [data.audits.length, "audit", { class: "question audit unknown", d: MARKS[1] }],
      [conflict.size, "in conflict", { class: "conflict", d: MARKS[1], transform: "scale(1.3)" }],
      ...[1, -1, 0].map(dots),
    ];
    for (const [, words, mark] of entries.filter(([present]) => present)) {
      const item = byId("legend").appendChild(document.createElement("li"));
      const size = { viewBox: "-9 -9 18 18", width: 18, height: 18, "aria-hidden": true };
      draw(draw(item, "svg", size), "path", mark);
      item.append(words);
    }
  }

  pickers.forEach((picker, side) => {
    columns.forEach(({ name }, at) => picker.add(new Option(name, at, false, at === side)));
    picker.parentElement.hidden = alone;
    picker.addEventListener("change", () => {
      if (pickers[0].value === pickers[1].value) pickers[1 - side].value = shown[side];
      shown = pickers.map((each) => Number(each.value));
      redraw();
    });
  });
  for (const id of ["show-rows", "show-questions"]) byId(id).addEventListener("change", redraw);
  byId("rows-noun").textContent = rows.noun === "rows" ? "Rows" : "Examples";
  byId("show-rows").parentElement.hidden = !rows.count;
  if (!areas) byId("map-title").textContent = "Where the answers lie";
  drawLegend();
  keepDrawn(byId("map-section"), redraw);
  pickable(svg, () => spots, pick);
}

showMap(data.map);
