import { TICKS_PER_SECOND } from './vocabulary';
import type { Dataset, Filter, Grain, Kind, Node, Query, Time, Value } from './vocabulary';

export const quote = (text: string) => `'${text.replaceAll('\\', '\\\\').replaceAll("'", "\\'")}'`;

/** The fields of an answer's rows, in order. */
export const shownBy = ({ time, dimensions, measures }: Query) => [
  ...(time?.grain ? [time.field] : []),
  ...dimensions,
  ...measures,
];

/** `YYYY-MM-DD HH:MM:SS` on the zone's clocks. Buckets and ranges are worked out on this text alone. */
function wallClock({ definition: { sql, epoch }, isDate }: Time, zone: string): string {
  if (isDate) return `concat(toString(${sql}), ' 00:00:00')`;
  const ticks = epoch ? `toInt64(${sql})` : `toUnixTimestamp64Nano(toDateTime64(${sql}, 9))`;
  const perSecond = TICKS_PER_SECOND[epoch ?? 'ns'];
  const seconds = `intDiv(${ticks} - positiveModulo(${ticks}, ${perSecond}), ${perSecond})`;
  return `substring(toString(fromUnixTimestamp64Milli(toInt64(${seconds} * 1000), '${zone}')), 1, 19)`;
}

const BUCKETS: Record<Grain, string> = {
  minute: `concat(substring(clock, 1, 16), ':00')`,
  hour: `concat(substring(clock, 1, 13), ':00:00')`,
  day: `substring(clock, 1, 10)`,
  week: `toString(subtractDays(toDate32(substring(clock, 1, 10)), toDayOfWeek(toDate32(substring(clock, 1, 10))) - 1))`,
  month: `concat(substring(clock, 1, 7), '-01')`,
  quarter: `concat(substring(clock, 1, 5), ['01', '04', '07', '10'][intDiv(toUInt8(substring(clock, 6, 2)) + 2, 3)], '-01')`,
  year: `concat(substring(clock, 1, 4), '-01-01')`,
};

function range({ from, to, last }: NonNullable<Query['time']>, zone: string): string[] {
  if (last) {
    const seconds = parseInt(last) * { m: 60, h: 3600, d: 86_400 }[last.at(-1) as 'm' | 'h' | 'd'];
    return [`clock >= toString(now('${zone}') - ${seconds})`, `clock < toString(now('${zone}'))`];
  }
  const full = (bound: string) => quote(bound.length === 10 ? `${bound} 00:00:00` : bound);
  return [...(from ? [`clock >= ${full(from)}`] : []), ...(to ? [`clock < ${full(to)}`] : [])];
}

/** In a type that holds every value of its kind and any sum of them. */
function widened(sql: string, kind: Kind): string {
  if (kind === 'integer' || kind === 'decimal') return `toDecimal256(${sql}, 10)`;
  if (kind === 'boolean') return `toUInt8(toBool(${sql}))`;
  return kind === 'float' ? `toFloat64(${sql})` : kind === 'array' ? sql : `toString(${sql})`;
}

/** SQL's own logic of three values keeps NULL out of all but `isNull`. */
function condition(sql: string, kind: Kind, { op, values }: Filter): string {
  const operand = (value: Value) => widened(quote(String(value)), kind);
  const each = (sign: string) => values.map((value) => `${widened(sql, kind)} ${sign} ${operand(value)}`);
  switch (op) {
    case 'isNull':
      return `(${sql}) IS NULL`;
    case 'notNull':
      return `(${sql}) IS NOT NULL`;
    case 'contains':
      return `position(toString(${sql}), ${operand(values[0]!)}) > 0`;
    case 'has':
      return `has(${sql}, ${operand(values[0]!)})`;
    case 'in':
      return `(${each('=').join(' OR ')})`;
    case 'notIn':
      return each('!=').join(' AND ');
    default:
      return each({ eq: '=', ne: '!=', gt: '>', gte: '>=', lt: '<', lte: '<=' }[op])[0]!;
  }
}

function aggregate(dataset: Dataset, name: string): string {
  const { definition, kind, meaning } = dataset.measures[name]!;
  if ('formula' in definition) return meaning!.replace(/\{(\w+)\}/g, (_, part) => `(${aggregate(dataset, part)})`);
  const { agg, sql = '1', where } = definition;
  const value = where ? `if(${where}, ${sql}, NULL)` : sql;
  const unlessEmpty = (result: string) => `if(count(${value}) = 0, NULL, ${result})`;
  switch (agg) {
    case 'count':
      return `count(${value})`;
    case 'countDistinct':
    case 'approxDistinct':
      return `length(groupUniqArray(${value}))`;
    case 'sum':
      return unlessEmpty(`sum(${widened(value, kind)})`);
    case 'avg':
      return unlessEmpty(`sum(toFloat64(${value})) / count(${value})`);
    case 'quantile':
      // All the values, against which the answer's rank is checked.
      return `arraySort(groupArray(toFloat64(${value})))`;
    default:
      return unlessEmpty(`${agg}(${value})`);
  }
}

const relation = ({ alias, from, folds }: Node) =>
  `(${'sql' in from ? from.sql : `SELECT * FROM ${from.table}${folds ? ' FINAL' : ''}`}) AS ${alias}`;

/** The answer as the API's contract words it: every join, every row, no shortcut. Its columns are those of `shownBy`. */
export function expectedSql(dataset: Dataset, query: Query): string {
  const { time, filters } = query;
  const zone = time?.timezone ?? dataset.timezone;
  const isMeasure = (name: string) => name in dataset.measures;
  const sqlOf = (name: string) =>
    isMeasure(name) ? aggregate(dataset, name) : (dataset.dimensions[name]?.definition.sql ?? BUCKETS[time!.grain!]);
  const conditions = (onMeasures: boolean) =>
    filters
      .filter(({ field }) => isMeasure(field) === onMeasures)
      .map((filter) =>
        condition(
          sqlOf(filter.field),
          (dataset.measures[filter.field] ?? dataset.dimensions[filter.field])!.kind,
          filter,
        ),
      );
  const shown = shownBy(query);
  const groups = shown.filter((name) => !isMeasure(name)).map((name) => `c${shown.indexOf(name)}`);
  const order = query.orderBy.map(({ field, direction }) => `${sqlOf(field)} ${direction.toUpperCase()}`);
  const clause = (keyword: string, items: string[], separator = ', ') =>
    items.length > 0 ? [`${keyword} ${items.join(separator)}`] : [];
  return [
    ...clause('WITH', time ? [`${wallClock(dataset.times[time.field]!, zone)} AS clock`] : []),
    `SELECT ${shown.map((name, i) => `${sqlOf(name)} AS c${i}`).join(', ')}`,
    `FROM ${relation(dataset.source)}`,
    ...dataset.joins.map(
      (join) =>
        `${join.type.toUpperCase()} JOIN ${relation(join)} ON ${join.on.map((pair) => pair.join(' = ')).join(' AND ')}`,
    ),
    ...clause('WHERE', [...(time ? range(time, zone) : []), ...conditions(false)], ' AND '),
    ...clause('GROUP BY', groups),
    ...clause('HAVING', conditions(true), ' AND '),
    ...clause(
      'ORDER BY',
      [...order, ...groups].map((key) => `${key} NULLS LAST`),
    ),
    `LIMIT ${query.limit ?? 10_000} OFFSET ${query.offset ?? 0}`,
    // Without the optimisations that the product leans on, a fault in one cannot hide on both sides.
    'SETTINGS join_use_nulls = 1, use_query_condition_cache = 0, query_plan_enable_optimizations = 0,',
    '  compile_expressions = 0, compile_aggregate_expressions = 0, compile_sort_description = 0',
  ].join('\n');
}
