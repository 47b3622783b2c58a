import type { IntervalUnit } from './ast';

const ABBREVIATIONS: Record<IntervalUnit, readonly string[]> = {
  NANOSECOND: ['NS'],
  MICROSECOND: ['MCS'],
  MILLISECOND: ['MS'],
  SECOND: ['SS', 'S'],
  MINUTE: ['MI', 'N'],
  HOUR: ['HH', 'H'],
  DAY: ['DD', 'D'],
  WEEK: ['WK', 'WW'],
  MONTH: ['MM', 'M'],
  QUARTER: ['QQ', 'Q'],
  YEAR: ['YYYY', 'YY'],
};

const UNITS = new Map(
  (Object.keys(ABBREVIATIONS) as IntervalUnit[]).flatMap((unit) =>
    [unit, `${unit}S`, `SQL_TSI_${unit}`, ...ABBREVIATIONS[unit]].map((spelling) => [spelling, unit] as const),
  ),
);

/** The unit that a word such as `day`, `DAYS` or `dd` names. */
export function intervalUnit(word: string): IntervalUnit | null {
  return UNITS.get(word.toUpperCase()) ?? null;
}

/** `toIntervalDay` for DAY. */
export function intervalFunction(unit: IntervalUnit): string {
  return `toInterval${unit.charAt(0)}${unit.slice(1).toLowerCase()}`;
}
