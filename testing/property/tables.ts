import { DAY, HOUR, ZONES, type Period } from './calendar';
import { quote } from './expected-sql';
import type { Random } from './random';
import { TICKS_PER_SECOND } from './vocabulary';

export const WORDS = [
  '',
  'a',
  'A',
  'ab',
  "o'hara",
  'back\\slash',
  '100%',
  'a_b',
  'Zürich',
  '東京',
  'tab\t"q"',
  '\\N',
  'NULL',
];
export const KINDS = ['food', "kid's", 'x%y', 'Éa'];
export const BIG = ['-9223372036854775808', '-1', '9007199254740992', '9007199254740993', '9223372036854775807'];
export const RATES = ['-0.5', '0', '0.1', '12345678901234.5678', '12345678901234.5679'];
export const DATES = ['1970-01-01', '2024-02-28', '2024-02-29', '2149-06-06'];

interface TimeType {
  type: (zone: string) => string;
  unit: keyof typeof TICKS_PER_SECOND;
  /** The column's value from ticks of that unit. */
  from: (ticks: string) => string;
  isEpoch?: boolean;
  holds1969?: boolean;
}

const epoch = (unit: TimeType['unit'], type: string): TimeType => ({
  type: () => type,
  unit,
  from: (ticks) => ticks,
  isEpoch: true,
  holds1969: type === 'Int64',
});
const toDate = (ticks: string) => `toDate32(toDateTime64(${ticks}, 0, 'UTC'))`;

export const TIME_TYPES = {
  Date: { type: () => 'Date', unit: 's', from: toDate },
  Date32: { type: () => 'Date32', unit: 's', from: toDate, holds1969: true },
  DateTime: { type: (zone) => `DateTime('${zone}')`, unit: 's', from: (ticks) => `toDateTime(${ticks})` },
  DateTime64: {
    type: (zone) => `DateTime64(3, '${zone}')`,
    unit: 'ms',
    from: (ticks) => `fromUnixTimestamp64Milli(toInt64(${ticks}))`,
    holds1969: true,
  },
  'epoch s': epoch('s', 'UInt32'),
  'epoch ms': epoch('ms', 'Int64'),
  'epoch us': epoch('us', 'UInt64'),
  'epoch ns': epoch('ns', 'Int64'),
} satisfies Record<string, TimeType>;

interface Layout {
  engine: string;
  partition: 'day' | 'month' | 'id' | 'month and id' | 'none';
  orderBy: string;
  days: number;
  /** Any write makes the whole of its rollups stale. */
  isWhole?: boolean;
  isSql?: boolean;
}

const PLAIN = { engine: 'MergeTree', orderBy: '(at, id)' };
const REPLACING = 'ReplacingMergeTree(version)';

export const LAYOUTS = {
  'daily partitions in several packs': { ...PLAIN, partition: 'day', days: 40 },
  'daily partitions': { ...PLAIN, partition: 'day', days: 9 },
  'monthly partitions': { ...PLAIN, partition: 'month', days: 240 },
  'partitions by id': { ...PLAIN, partition: 'id', days: 70 },
  'a partition key of two parts': { ...PLAIN, partition: 'month and id', days: 70 },
  'no partitions': { ...PLAIN, partition: 'none', days: 100, isWhole: true },
  'a SQL source': { ...PLAIN, partition: 'month', days: 70, isWhole: true, isSql: true },
  'FINAL within partitions': { engine: REPLACING, orderBy: '(at, id)', partition: 'month', days: 120 },
  'FINAL across partitions': { engine: REPLACING, orderBy: 'id', partition: 'month', days: 120, isWhole: true },
  'collapsing rows': { engine: 'CollapsingMergeTree(sign)', orderBy: '(at, id)', partition: 'day', days: 9 },
} satisfies Record<string, Layout>;

const oneOf = (values: readonly string[]) => `[${values.map(quote).join(', ')}][1 + # % ${values.length}]`;
const orNull = (every: number, sql: string) => `if(intDiv(#, 1000) % ${every} = 0, NULL, ${sql})`;

/** Name, type and value, in which `#` is a hash of the row and the column. */
type Column = [string, string, string];

function factColumns(random: Random): Column[] {
  const signed = random.pick([8, 16, 32, 64]);
  const unsigned = random.pick([8, 32, 64]);
  return [
    ['shop', 'Nullable(UInt8)', orNull(9, '# % 8')],
    ['product', 'String', oneOf(WORDS.slice(0, 6))],
    ['kind', 'LowCardinality(String)', oneOf(KINDS)],
    ['note', random.pick(['Nullable(String)', 'LowCardinality(Nullable(String))']), orNull(5, oneOf(WORDS))],
    ['status', `Enum8('done' = -1, 'new' = 2, 'open' = 3)`, oneOf(['done', 'new', 'open'])],
    ['level', 'Int8', '# % 5 - 2'],
    ['paid', 'Bool', '# % 3 > 0'],
    ['tags', 'Array(String)', `arraySlice([${KINDS.map(quote).join(', ')}], 1 + # % 4, intDiv(#, 4) % 3)`],
    ['due', 'Nullable(Date)', orNull(6, oneOf(DATES))],
    ['account', 'Int64', oneOf(BIG)],
    ['rate', 'Decimal(18, 4)', oneOf(RATES)],
    ['units', 'Nullable(Int32)', orNull(3, '# % 21 - 8')],
    ['bytes', 'UInt64', '#'],
    ['price', 'Decimal(9, 2)', 'toDecimal64(# % 20000 - 5000, 2) / 100'],
    ['balance', 'Nullable(Decimal(38, 10))', orNull(4, 'toDecimal128(#, 10) / 7')],
    // Quarters add up without rounding, in any order.
    ['weight', 'Float64', '(# % 400 - 100) / 4'],
    ['score', 'Float32', '(# % 1000) / 7'],
    // Ids that differ only in their sign or their high bits.
    ['signedId', `Int${signed}`, `bitShiftLeft(toInt64(# % 4), ${signed - 2}) + intDiv(#, 4) % 60 - 30`],
    ['unsignedId', `UInt${unsigned}`, `bitShiftLeft(toUInt64(# % 4), ${unsigned - 2}) + intDiv(#, 4) % 50`],
    ['nullableId', 'Nullable(Int32)', orNull(2, '# % 40 - 20')],
    // Later batches bring ids that no earlier one had.
    [
      'email',
      random.pick(['String', 'Nullable(String)']),
      `concat(${oneOf(WORDS)}, repeat('x', intDiv(#, 99) % (2 + version)))`,
    ],
    ['device', 'Nullable(UUID)', orNull(4, 'reinterpretAsUUID(MD5(toString(# % (30 * version))))')],
  ];
}

export type Tables = ReturnType<typeof generateTables>;

/** The statements that make and fill a world's tables, in the database `db`. */
export function generateTables(random: Random, db: string, time: TimeType, layout: Layout, period: Period) {
  const perSecond = TICKS_PER_SECOND[time.unit];
  const timeType = time.type(random.pick([period.zone, ...ZONES]));
  const timeAt = (seconds: number) => `CAST(${time.from(`${seconds} * ${perSecond}`)} AS ${timeType})`;
  const partitionKey = (at: string, id: string) => {
    const moment = time.isEpoch ? `toDateTime(intDiv(${at}, ${perSecond}), 'UTC')` : at;
    const [month, rest] = [`toYYYYMM(${moment})`, `toUInt8(${id} % 3)`];
    const keys = { day: `toYYYYMMDD(${moment})`, month, id: rest, 'month and id': `${month}, ${rest}`, none: '' };
    return `tuple(${keys[layout.partition]})`;
  };
  const columns = factColumns(random);
  const facts = `${db}.facts`;
  const shopsFold = random.chance(0.25);
  // Merges happen only when the history says so, which keeps a run repeatable.
  const unmerged = 'max_bytes_to_merge_at_max_space_in_pool = 1';
  let version = 0;
  let rowsMade = 0;

  const tickWithin = (from: number, to: number) =>
    `toInt64(${from} + intDiv(#, 100) % ${to - from}) * ${perSecond} + toInt64(intDiv(#, 7) % ${perSecond})`;
  const tickNear = (instants: number[]) =>
    `toInt64([${instants.join(', ')}][1 + intDiv(#, 100) % ${instants.length}]) * ${perSecond} + toInt64(intDiv(#, 7) % 3) - 1`;
  const longAgo = [period.start - 400 * DAY, ...(time.holds1969 ? [0, -40 * DAY] : [])];
  const anyTick = `multiIf(# % 100 < 4, ${tickNear(longAgo)}, # % 100 < 25, ${tickNear(period.landmarks)},
    # % 100 < 40, ${tickWithin(period.turn - 2 * HOUR, period.turn + 2 * HOUR)}, ${tickWithin(period.start, period.end)})`;

  /** With `near`, into a few partitions only. Some of the ids are those of earlier rows. */
  function insert(count: number, near?: number): string {
    const hashed = (sql: string) => sql.replaceAll('#', `cityHash64(number, ${random.int(0, 9999)})`);
    const tick = near ? tickWithin(near - DAY / 2, near + DAY / 2) : anyTick;
    const shipped = orNull(5, `toDateTime(${period.turn} + # % ${40 * HOUR} * if(# % 3 = 0, 20, -1))`);
    const id = `if(number % 4 = 0 AND ${rowsMade} > 0, number - ${rowsMade}, number)`;
    const values = [time.from(tick), shipped, ...columns.map(([, , value]) => value)].map(hashed);
    const step = near && layout.partition.endsWith('id') ? 3 : 1;
    const numbers = `numbers(${rowsMade}, ${count * step}, ${step})`;
    rowsMade += count * step;
    return `INSERT INTO ${facts} SELECT ${id}, ${++version} AS version, 1, ${values.join(', ')} FROM ${numbers}`;
  }

  /** Appends the values that the user's own encoding table lacks. */
  const encodeEmails = () => `INSERT INTO ${db}.emails
    SELECT email, (SELECT count() FROM ${db}.emails) + row_number() OVER (ORDER BY email DESC) - 1
    FROM (SELECT DISTINCT email FROM ${facts} WHERE email IS NOT NULL AND email NOT IN (SELECT email FROM ${db}.emails))`;

  const create = [
    `CREATE DATABASE ${db}`,
    `CREATE TABLE ${facts} (id UInt32, version UInt32, sign Int8, at ${timeType}, shipped Nullable(DateTime),
      ${columns.map(([name, type]) => `${name} ${type}`).join(', ')})
      ENGINE = ${layout.engine} PARTITION BY ${partitionKey('at', 'id')} ORDER BY ${layout.orderBy}
      SETTINGS ${unmerged}, enable_block_number_column = 1, enable_block_offset_column = 1`,
    insert(random.int(150, 400)),
    // Some facts have no shop, some shops no region, and some products no category.
    `CREATE TABLE ${db}.shops ENGINE = ${shopsFold ? 'Replacing' : ''}MergeTree ORDER BY id SETTINGS ${unmerged} AS
      SELECT toUInt8(number) AS id, nullIf(${oneOf(WORDS.slice(3, 8)).replace('#', 'number')}, 'ab') AS city,
        toUInt8(number % 4) AS region, toInt32(number * 10) AS area FROM numbers(7)`,
    `CREATE TABLE ${db}.regions ENGINE = MergeTree ORDER BY id AS
      SELECT toUInt8(number) AS id, ${oneOf(WORDS.slice(8, 10)).replace('#', 'number')} AS name FROM numbers(3)`,
    `CREATE TABLE ${db}.products ENGINE = MergeTree ORDER BY code AS
      SELECT ${oneOf(WORDS).replace('#', 'intDiv(number, 2)')} AS code, number % 2 = 0 AS paid,
        ${oneOf(KINDS.slice(0, 3)).replace('#', 'number')} AS category FROM numbers(11)`,
    `CREATE TABLE ${db}.emails (email String, id UInt32) ENGINE = MergeTree ORDER BY email`,
    encodeEmails(),
  ];

  return {
    db,
    facts,
    time,
    layout,
    shopsFold,
    create,
    insert,
    encodeEmails,
    /** ClickHouse lists no dates for parts that are keyed by an integer or a Date32. */
    hasDatedPartitions: !time.isEpoch && timeType !== 'Date32' && !layout.isWhole && layout.partition !== 'id',
    timeAt,
    nextVersion: () => ++version,
    /** The partition that holds an instant, or some of its rows. */
    partitionAt: (seconds: number) => `PARTITION ${partitionKey(timeAt(seconds), String(seconds))}`,
  };
}
