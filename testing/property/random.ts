import { createHash } from 'node:crypto';
import fc from 'fast-check';

export type Random = ReturnType<typeof randomOf>;

/** Draws that depend on nothing but the labels. */
export function randomOf(...labels: (string | number)[]) {
  const seed = createHash('sha256').update(labels.join('/')).digest().readInt32BE();
  const draws = fc.sample(fc.infiniteStream(fc.nat()), { seed, numRuns: 1, unbiased: true })[0]!;
  /** Both ends included. */
  const int = (min: number, max: number) => min + (draws.next().value % (max - min + 1));
  const shuffle = <T>(items: readonly T[]) =>
    items
      .map((item) => ({ item, rank: draws.next().value }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ item }) => item);
  return {
    int,
    shuffle,
    chance: (share: number) => int(0, 999) < share * 1000,
    pick: <T>(items: readonly T[]) => items[int(0, items.length - 1)]!,
    some: <T>(items: readonly T[], min: number, max: number) => shuffle(items).slice(0, int(min, max)),
  };
}

/** The nth card of a deck that is shuffled whenever it runs out, so that a short run meets every card. */
export function deal<T>(deck: readonly T[], n: number, ...labels: (string | number)[]): T {
  return randomOf(...labels, Math.floor(n / deck.length)).shuffle(deck)[n % deck.length]!;
}

export const keysOf = <T extends object>(record: T) => Object.keys(record) as (keyof T & string)[];
