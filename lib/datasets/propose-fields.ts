import { familyOf } from '@/lib/sql/types';
import { domainOf, isNumeric } from './domain';
import { isKeyName, wordsOf } from './propose-keys';
import { EPOCH_UNITS, type Dataset, type Dimension, type EpochUnit, type Measure, type NodeColumn } from './schema';

/** Of an integer column, in a sample. Zeros are left out of the bounds, as they often stand for "never". */
export interface IntegerSample {
  rows: number;
  distinct: number;
  min: number | null;
  max: number | null;
}

const GROUPABLE = ['integer', 'boolean', 'string', 'enum', 'uuid', 'date', 'datetime'];
const CODE_WORDS = ['status', 'state', 'type', 'kind', 'level', 'category', 'tier', 'flag', 'version', 'year', 'month'];
const TIME_WORDS = ['at', 'ts', 'timestamp', 'epoch'];
const FEW_VALUES = 20;
/** 2000 to 2100, in seconds. */
const EPOCH_RANGE = { from: 946_684_800, to: 4_102_444_800 };

function epochOf(name: string, sample: IntegerSample | undefined): EpochUnit | undefined {
  const { min = null, max = null } = sample ?? {};
  if (min !== null && max !== null) {
    return EPOCH_UNITS.find((_, step) => {
      const perSecond = 1000 ** step;
      return min >= EPOCH_RANGE.from * perSecond && max < EPOCH_RANGE.to * perSecond;
    });
  }
  const words = wordsOf(name);
  const unit = EPOCH_UNITS.find((suffix) => suffix === words.at(-1));
  return TIME_WORDS.includes(words.at(unit ? -2 : -1) ?? '') ? (unit ?? 's') : undefined;
}

/** A number is summed and averaged, unless it is a key, a code or a time. An integer with few values is also grouped by. */
export function proposeFields(
  columns: readonly NodeColumn[],
  samples: ReadonlyMap<string, IntegerSample>,
): Pick<Dataset, 'dimensions' | 'measures'> {
  const dimensions = new Map<string, Dimension>();
  const measures: [string, Measure][] = [['rows', { agg: 'count' }]];
  for (const { name, type, sql } of columns) {
    const domain = domainOf(type);
    const sample = samples.get(name);
    const words = wordsOf(name);
    const isInteger = domain.kind === 'integer';
    const isKey = isInteger && isKeyName(name);
    const epoch = isInteger && !isKey ? epochOf(name, sample) : undefined;
    const isCode = isInteger && (CODE_WORDS.includes(words.at(-1) ?? '') || ['is', 'has'].includes(words[0] ?? ''));
    if (epoch) dimensions.set(name, { sql, epoch });
    else if (isNumeric(domain) && !isKey && !isCode) {
      measures.push([`total_${name}`, { agg: 'sum', sql }], [`average_${name}`, { agg: 'avg', sql }]);
      if (sample && sample.distinct <= FEW_VALUES && sample.rows >= 5 * FEW_VALUES) dimensions.set(name, { sql });
    } else if (GROUPABLE.includes(familyOf(type))) dimensions.set(name, { sql });
  }
  const free = (name: string): string => (dimensions.has(name) ? free(`${name}_`) : name);
  return {
    dimensions: Object.fromEntries(dimensions),
    measures: Object.fromEntries(measures.map(([name, measure]) => [free(name), measure])),
  };
}
