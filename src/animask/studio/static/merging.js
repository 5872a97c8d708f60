// Bringing edits up to date with what was saved meanwhile, as from another tab.
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const among = (list) => (item) => list.some((other) => same(item, other));

/** `mine` and `theirs` both began as `base`. Where both rewrote one thing, mine stands and `clashed` is called. */
export function merged(base, mine, theirs, clashed) {
  if (same(mine, base) || same(mine, theirs)) return theirs;
  if (same(theirs, base)) return mine;
  const all = [base, mine, theirs];
  const within = (key) => merged(base[key], mine[key], theirs[key], clashed);
  if (all.every(Array.isArray)) {
    if (all.every((list) => list.length === base.length)) return base.map((_, index) => within(index));
    const [inBase, inMine, inTheirs] = all.map(among);
    return [...theirs.filter((item) => inMine(item) || !inBase(item)), ...mine.filter((item) => !inBase(item) && !inTheirs(item))];
  }
  if (all.every((one) => one?.constructor === Object)) return Object.fromEntries(Object.keys({ ...theirs, ...mine }).map((key) => [key, within(key)]));
  clashed(theirs);
  return mine;
}
