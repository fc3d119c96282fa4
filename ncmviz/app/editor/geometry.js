// Points are [x, y] in the scene's pixels. What the pointer is on is whatever lies nearest, which
// is kinder than overlapping hit areas where edges meet.

export const between = (a, b, share) => [a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])];
export const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const pathData = (points) => `M${points.join("L")}`;

export function midpoint(path) {
  const middle = (path.length - 1) / 2;
  return between(path[Math.floor(middle)], path[Math.ceil(middle)], 0.5);
}

/** The candidate whose `at` is closest to the point, if any is within reach. */
export function nearest(candidates, point, reach) {
  let best = null;
  for (const candidate of candidates) {
    const distance = apart(candidate.at, point);
    if (distance < reach) [best, reach] = [candidate, distance];
  }
  return best;
}

/** The closest edge's number, and the closest point on it. */
export function nearestEdge(edges, point, reach) {
  const feet = edges.flatMap(({ path }, edge) =>
    path.slice(1).map((end, i) => {
      const start = path[i];
      const along =
        (point[0] - start[0]) * (end[0] - start[0]) + (point[1] - start[1]) * (end[1] - start[1]);
      const share = Math.min(Math.max(along / apart(start, end) ** 2 || 0, 0), 1);
      return { edge, at: between(start, end, share) };
    }),
  );
  return nearest(feet, point, reach);
}

/** The numbers of the edges below a node, from left to right. */
export function edgesBelow(edges, node) {
  const slope = ({ path: [a, b] }) => Math.atan2(b[0] - a[0], b[1] - a[1]);
  return [...edges.keys()]
    .filter((number) => edges[number].parent === node)
    .sort((a, b) => slope(edges[a]) - slope(edges[b]));
}

/** An edge and all below it, depth first: the order in which the arrow keys visit them. */
export function walk(edges, top, seen = new Set()) {
  seen.add(top);
  for (const below of edgesBelow(edges, edges[top].child)) {
    if (!seen.has(below)) walk(edges, below, seen);
  }
  return seen;
}

/** How far each node of a new scene is from where it, or else what is below it, used to be. */
export function displacements(scene, old) {
  const unmatched = [...old.nodes];
  const shifts = [];
  scene.nodes.forEach(({ at, key }, node) => {
    const twin = nearest(unmatched.filter((other) => other.key === key), at, Infinity);
    if (twin) {
      unmatched.splice(unmatched.indexOf(twin), 1);
      shifts.push([twin.at[0] - at[0], twin.at[1] - at[1]]);
    } else {
      const below = edgesBelow(scene.edges, node).map((edge) => shifts[scene.edges[edge].child]);
      shifts.push(below.length ? between(below[0], below.at(-1), 0.5) : [0, 0]);
    }
  });
  return shifts;
}
