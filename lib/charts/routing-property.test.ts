import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { apiAs } from '@/testing/api';
import { useClickHouse } from '@/testing/clickhouse';
import { CONNECTION, play } from '@/testing/property/play';
import { isRouted, measureKindsOf, tallyLine, type Case } from '@/testing/property/tally';
import { AGGREGATES, GRAINS, OPERATORS } from '@/testing/property/vocabulary';
import { CASES_PER_WORLD, CHANGES, generateWorld } from '@/testing/property/world';
import { useStore } from '@/testing/store';

function wholeNumber(variable: string, fallback: number) {
  const text = process.env[variable] ?? String(fallback);
  if (!/^\d+$/.test(text)) throw new Error(`${variable} must be a whole number, not "${text}"`);
  return Number(text);
}

const SEED = wholeNumber('PROPERTY_SEED', 1);
const CASES = wholeNumber('PROPERTY_CASES', 600);
const worlds = Array.from({ length: Math.ceil(CASES / CASES_PER_WORLD) }, (_, index) => generateWorld(SEED, index));

const clickhouse = useClickHouse();
useStore();
beforeAll(() => apiAs().connections.save({ connection: CONNECTION, url: clickhouse.address(), allowWrites: true }));

const cases: Case[] = [];
afterAll(() => void process.stdout.write(`${tallyLine(SEED, cases)}\n`));

describe('every answer equals that of independently written SQL', () => {
  worlds.forEach((world, index) => {
    it(`world ${index}: ${world.traits.join(', ')}`, async () => {
      const again = `PROPERTY_SEED=${SEED} PROPERTY_CASES=${CASES} npx vitest run routing-property -t 'world ${index}:'`;
      const played = await play(clickhouse, world).catch((error: Error) => expect.fail(`${again}\n${error.message}`));
      expect(played).toHaveLength(CASES_PER_WORLD);
      cases.push(...played);
    });
  });
});

describe('the cases', () => {
  const shareOf = (test: (one: Case) => boolean) => cases.filter(test).length / cases.length;
  const routed = () => cases.filter((one) => isRouted(one) && !one.cached && one.rows > 0);
  const missing = (wanted: readonly unknown[], met: unknown[]) => wanted.filter((item) => !met.includes(item));

  it('were mostly answered from a rollup, alone or with the source', () => {
    expect(routed().length / cases.length).toBeGreaterThan(0.5);
    expect(shareOf(({ route }) => route === 'rollup')).toBeGreaterThan(0.15);
    expect(shareOf(({ route }) => route === 'hybrid')).toBeGreaterThan(0.15);
  });

  it('followed every kind of change, with repeats that the change had outdated', () => {
    expect(
      missing(
        [...CHANGES, 'refresh'],
        cases.map(({ after }) => after),
      ),
    ).toEqual([]);
    expect(shareOf(({ outdated }) => outdated)).toBeGreaterThan(0.01);
  });

  it('routed every kind of measure, grain and operator', () => {
    const stored = AGGREGATES.slice(0, 5);
    const measures = ['formula', ...stored, ...stored.map((agg) => `filtered ${agg}`)];
    const met = routed().flatMap((one) => [
      ...measureKindsOf(one),
      one.query.time?.grain,
      ...one.query.filters.map(({ op }) => op),
    ]);
    expect(missing([...measures, ...GRAINS, ...OPERATORS], met)).toEqual([]);
  });
});
