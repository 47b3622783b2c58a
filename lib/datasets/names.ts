import { nodesOf, type Relation } from './relation';

export type Namer = (hint: string) => string;

/**
 * Hands out plain, readable aliases that none of `taken` has. An alias is visible all over its SELECT, where it would
 * take the place of a column of the same name.
 */
export function namer(taken: Iterable<string>): Namer {
  const used = new Set(taken);
  return (hint) => {
    const base = hint
      .replace(/\W+/g, '_')
      .replace(/^(?![A-Za-z])/, 'field')
      .slice(0, 60);
    let name = base;
    for (let count = 2; used.has(name); count++) name = `${base}_${count}`;
    used.add(name);
    return name;
  };
}

export function namesIn(relation: Relation): string[] {
  return nodesOf(relation).flatMap(({ alias, columns }) => [alias, ...columns]);
}
