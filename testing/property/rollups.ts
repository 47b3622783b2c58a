import { daysSince, grainsOf, ZONES, type Period } from './calendar';
import { BROAD, generateFilter } from './filters';
import { keysOf, type Random } from './random';
import type { Tables } from './tables';
import type { Dataset, Rollup, Storage } from './vocabulary';

function generateDistinct(random: Random, { db }: Tables, measures: string[]): Rollup['distinct'] {
  const ofIntegers: Storage[] = [{}, { method: 'bitmap' }, { method: 'encoded' }, { method: 'set' }];
  const ofText: Storage[] = [{}, { method: 'encoded' }, { method: 'set' }];
  const encoding = { table: `${db}.emails`, valueColumn: 'email', idColumn: 'id' };
  const choices: Record<string, Storage[]> = {
    signedIds: ofIntegers,
    unsignedIds: ofIntegers,
    nullableIds: ofIntegers,
    emails: [...ofText, { encoding }, { encoding }],
    notes: ofText,
    devices: ofText,
    regions: ofText,
  };
  const chosen = measures.flatMap((name) => (choices[name] ? [[name, random.pick(choices[name])] as const] : []));
  const bucketed = random.chance(0.4) && random.pick(chosen.filter(([, { method }]) => method !== 'set'));
  const bucketSize = random.pick([1, 16, 2 ** 20]);
  return Object.fromEntries(
    chosen.map((entry) => (entry === bucketed ? [entry[0], { ...entry[1], bucketSize }] : entry)),
  );
}

export function generateRollup(
  random: Random,
  tables: Tables,
  dataset: Dataset,
  period: Period,
  position: number,
): Rollup {
  const dimensions = random.some(keysOf(dataset.dimensions), 1, 5);
  const measures = random.some(keysOf(dataset.measures), 5, 12);
  const field = random.chance(0.8) ? 'at' : 'shipped';
  const grains = grainsOf(dataset.times[field]!);
  const grain = random.pick(random.chance(0.6) ? grains.slice(0, -4) : grains);
  const time = { field, grain, ...(random.chance(0.2) && { timezone: random.pick(ZONES) }) };
  const by = random.pick(random.chance(0.8) ? dimensions : keysOf(dataset.dimensions));
  const filter = generateFilter(
    random,
    by,
    dataset.dimensions[by]!,
    random.chance(0.5) ? BROAD : [...BROAD, 'gt', 'lt'],
  );
  const retentionDays = daysSince(random.int(period.start, period.turn));
  return {
    name: `${tables.db}_${position}`,
    dimensions,
    ...(random.chance(0.9) && { time }),
    measures,
    distinct: generateDistinct(random, tables, measures),
    filters: random.chance(0.4) ? [filter] : [],
    priority: random.int(0, 1),
    ...(tables.hasDatedPartitions && position === 0 && { retentionDays }),
  };
}
