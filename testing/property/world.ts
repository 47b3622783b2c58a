import { generatePeriod, TURNS } from './calendar';
import { generateDataset, redefine } from './datasets';
import { generateQuery } from './queries';
import { deal, keysOf, randomOf } from './random';
import { generateRollup } from './rollups';
import { generateTables, LAYOUTS, TIME_TYPES } from './tables';
import type { Dataset, Query, Rollup } from './vocabulary';
import { SWEEPING, WRITES, type Scene } from './writes';

const CHANGES_PER_WORLD = 6;
const CASES_PER_CHANGE = 9;
const FIRST_CASES = 6;
export const CASES_PER_WORLD = FIRST_CASES + CHANGES_PER_WORLD * CASES_PER_CHANGE;

export const CHANGES = [...keysOf(WRITES), 'truncate rollup', 'edit rollup', 'edit dataset'] as const;

/** Saving a rollup takes up new meanings and types, and any join that it had left out. */
const SAVED_AGAIN = ['edit dataset', 'retype columns', 'key turns non-unique'];

export type Step =
  | { do: 'sql'; statements: string[] }
  | { do: 'save dataset'; dataset: Dataset }
  | { do: 'save rollup'; rollup: Rollup }
  | { do: 'refresh'; name: string }
  | { do: 'ask'; dataset: Dataset; queries: Query[]; after: string; refreshing: string[] };

/** Tables, a dataset, its rollups, and a history of changes and queries. Plain data, made before anything runs. */
export interface World {
  /** Of its database and its dataset. */
  name: string;
  traits: string[];
  steps: Step[];
}

/** Depends on no other world, so that one can run alone. It has `density` times CASES_PER_WORLD cases. */
export function generateWorld(seed: number, index: number, density: number): World {
  const random = randomOf(seed, index);
  const name = `world${index}`;
  const timeType = deal(keysOf(TIME_TYPES), index, seed, 'time');
  const layout = deal(keysOf(LAYOUTS), index, seed, 'layout');
  const period = generatePeriod(random, deal(TURNS, index, seed, 'turn'), LAYOUTS[layout].days);
  const tables = generateTables(random, name, TIME_TYPES[timeType], LAYOUTS[layout], period);
  let dataset = generateDataset(random, tables, period.zone);
  const rollups = [0, 1].map((position) => generateRollup(random, tables, dataset, period, position));
  const steps: Step[] = [
    { do: 'sql', statements: tables.create },
    { do: 'save dataset', dataset },
  ];
  let asked: Query[] = [];

  const save = (some: Rollup[]) => steps.push(...some.map((rollup): Step => ({ do: 'save rollup', rollup })));
  const refresh = (some: Rollup[]) => steps.push(...some.map(({ name }): Step => ({ do: 'refresh', name })));

  /** The first are from the last batch, whose answers the cache may hold. */
  function ask(count: number, after: string, refreshing: Rollup[] = []) {
    const again = random.some(asked, density, density);
    const fresh = () => generateQuery(random, dataset, period, random.pick(rollups));
    asked = [...again, ...Array.from({ length: count * density - again.length }, fresh)];
    steps.push({ do: 'ask', dataset, queries: asked, after, refreshing: refreshing.map(({ name }) => name) });
  }

  /** Gives the rollups that it leaves with no fresh rows. */
  function change(kind: (typeof CHANGES)[number]): Rollup[] {
    const which = random.int(0, rollups.length - 1);
    switch (kind) {
      case 'truncate rollup':
        steps.push({ do: 'sql', statements: [`TRUNCATE TABLE viewkeeper.${rollups[which]!.name}`] });
        return [rollups[which]!];
      case 'edit rollup':
        rollups[which] = generateRollup(random, tables, dataset, period, which);
        save([rollups[which]]);
        return [rollups[which]];
      case 'edit dataset':
        dataset = redefine(random, dataset);
        steps.push({ do: 'save dataset', dataset });
        return rollups;
      default: {
        const joined = (random.pick(dataset.joins)?.alias ?? 's') as Scene['joined'];
        const statements = WRITES[kind]({ random, tables, period, joined, near: random.pick(period.landmarks) });
        steps.push({ do: 'sql', statements });
        return SWEEPING.includes(kind) || tables.layout.isWhole ? rollups : [];
      }
    }
  }

  save(rollups);
  refresh(rollups);
  ask(FIRST_CASES, 'first build');
  for (let turn = 0; turn < CHANGES_PER_WORLD; turn++) {
    const kind = deal(CHANGES, index * CHANGES_PER_WORLD + turn, seed, 'change');
    const spoilt = change(kind);
    // Where a rollup still has fresh rows, changes may pile up before it is refreshed.
    const due = spoilt.length > 0 ? spoilt : rollups.filter(() => random.chance(0.3));
    const before = due.length === 0 ? CASES_PER_CHANGE : spoilt.length > 0 ? 2 : 6;
    ask(before, kind);
    if (due.length === 0) continue;
    if (SAVED_AGAIN.includes(kind)) save(rollups);
    // A build refuses values that the user's encoding table lacks.
    steps.push({ do: 'sql', statements: [tables.encodeEmails()] });
    const overlaps = spoilt.length === 0 && random.chance(0.5);
    if (!overlaps) refresh(due);
    ask(CASES_PER_CHANGE - before, 'refresh', overlaps ? due : []);
  }
  return { name, traits: [layout, timeType, period.zone], steps };
}
