
// Which answers force a point that the reader enters. It claims less than the library, never more:
// a point near the edge of what is forced is left to `askless why`.
//
// Under halfspace and convex, a point is forced when some vector is a sum of others with weights
// that are not negative (Farkas's lemma). For a margin, that must hold all around the point.

const dot = (one, other) => one.reduce((sum, value, at) => sum + value * other[at], 0);
const EXACT = 1e-10; // in standard units: a sum that misses by more proves nothing
const SPARE = 8; // times the room that the margins need
const WIDEST = 60; // columns; with more, a proof takes too long for a page

// Lawson and Hanson's non-negative least squares. Gives the weights by position, or null.
function weightsFor(vectors, target) {
  let used = [];
  let weights = [];
  for (let steps = 0; steps < 12 * target.length; steps++) {
    const missed = target.map((value, c) => used.reduce((sum, at, k) => sum - weights[k] * vectors[at][c], value));
    const length = Math.hypot(...missed);
    if (length < EXACT) return new Map(used.map((at, k) => [at, weights[k]]));
    let [best, gain] = [-1, 1e-9 * length];
    vectors.forEach((vector, at) => {
      const along = dot(vector, missed);
      if (along > gain && !used.includes(at)) [best, gain] = [at, along];
    });
    if (best < 0) return null;
    [used, weights] = [[...used, best], [...weights, 0]];
    for (;;) {
      const free = leastSquares(used.map((at) => vectors[at]), target);
      if (!free.every(Number.isFinite)) return null;
      const shares = free.map((value, k) => (value > 0 ? 1 : weights[k] / (weights[k] - value) || 0));
      const share = Math.min(...shares);
      weights = weights.map((value, k) => value + share * (free[k] - value));
      if (free.every((value) => value > 0)) break;
      const stays = (_, k) => free[k] > 0 || shares[k] > share;
      [used, weights] = [used.filter(stays), weights.filter(stays)];
    }
  }
  return null;
}

// By modified Gram-Schmidt.
function leastSquares(vectors, target) {
  const rest = [...vectors, target].map((vector) => [...vector]);
  const parts = vectors.map((_, k) =>
    rest.map((other, j) => {
      if (j <= k) return 0;
      const part = dot(rest[k], other) / dot(rest[k], rest[k]);
      other.forEach((_, c) => (other[c] -= part * rest[k][c]));
      return part;
    }),
  );
  const weights = [];
  for (let k = vectors.length - 1; k >= 0; k--) {
    weights[k] = weights.reduce((sum, weight, j) => sum - parts[k][j] * weight, parts[k].at(-1));
  }
  return weights;
}

// The answers that force this verdict under one side of one criterion, or null. With `known`, the
// library has already given the verdict, and only the answers behind it are wanted.
function forcing({ shape, shared, directions }, passed, point, verdict, known) {
  const comparable = (other) => columns.every(({ category }, c) => !category || other[c] === point[c]);
  const told = [...passed.keys()].filter((at) => passed[at] && (shared || comparable(answers.points[at])));
  const dominated = (at) =>
    passed[at] === verdict &&
    point.every((value, c) => {
      const gap = verdict * (value - answers.points[at][c]);
      return directions[c] ? directions[c] * gap >= 0 : gap === 0;
    });
  const witness = told.find(dominated);
  if (witness !== undefined) return [witness];
  const varies = (c) => told.some((at) => answers.points[at][c] !== point[c]);
  const axes = [...columns.keys()].filter((c) => !columns[c].category && varies(c));
  if (!["halfspace", "convex"].includes(shape) || axes.length > WIDEST) return null;

  const scaled = ({ log, centre, scale }, value) => (log ? Math.log(value) : (value - centre) / scale);
  const levels = columns.flatMap(({ category, levels }, c) => (shared && category ? levels.map((_, code) => [c, code]) : []));
  const lift = (other, sign) =>
    [...axes.map((c) => scaled(columns[c], other[c])), ...levels.map(([c, code]) => +(other[c] === code)), 1].map((x) => sign * x);
  const centre = lift(point, verdict);
  const along = (k, length) => centre.map((_, j) => (j === k ? length : 0));
  const moves = axes.flatMap((c, k) => (directions[c] ? [along(k, directions[c])] : []));
  const margins = axes.map((c) => columns[c].margin / (columns[c].log ? columns[c].lower : columns[c].scale) + EXACT);

  function proof(cited) {
    const vectors = [...cited.map((at) => lift(answers.points[at], passed[at])), ...moves];
    const answersIn = (weights) => [...weights.keys()].filter((k) => k < cited.length);
    const total = (weights) => answersIn(weights).reduce((sum, k) => sum + weights.get(k), 1);
    const weights = weightsFor(vectors, centre);
    if (!weights) return null;
    const most = 2 * total(weights);
    const holdsAround = (margin, k) =>
      [1, -1].every((side) => {
        const moved = along(k, side * SPARE * axes.length * most * margin);
        const found = weightsFor(vectors, centre.map((value, j) => value + moved[j]));
        return found && total(found) <= most;
      });
    return known || margins.every(holdsAround) ? answersIn(weights).map((k) => cited[k]) : null;
  }

  if (shape === "halfspace") return proof(told);
  const yeses = told.filter((at) => passed[at] > 0);
  if (verdict > 0) return proof(yeses);
  // A point is a no if, as a yes, it would put some no between yeses. The nearest are likeliest.
  const deadline = performance.now() + 1500;
  for (const no of nearest(point, told.filter((at) => passed[at] < 0))) {
    const found = performance.now() < deadline && proof([no, ...yeses]);
    if (found) return found;
  }
  return null;
}

// Another level of a category counts as two standard deviations away, as in the library.
function nearest(point, among) {
  const gap = (other, { category, scale }, c) => (category ? 2 * (other[c] !== point[c]) : (other[c] - point[c]) / scale);
  const distance = (at) => columns.reduce((sum, column, c) => sum + gap(answers.points[at], column, c) ** 2, 0);
  return among.map((at) => [distance(at), at]).sort(([a], [b]) => a - b).map(([, at]) => at);
}

// A yes needs every criterion and a no just one. Each needs every side of a "|".
function proofOf(point, verdict, known, failing) {
  const together = (parts) => (parts.includes(null) ? null : [...new Set(parts.flat())]);
  const under = ({ sides, passed }) => together(sides.map((side) => forcing(side, passed, point, verdict, known)));
  if (verdict > 0) return { cited: together(answers.criteria.map(under)) };
  for (const criterion of failing ? [failing] : answers.criteria) {
    const cited = under(criterion);
    if (cited) return { cited, fails: criterion.name };
  }
  return { cited: null };
}
