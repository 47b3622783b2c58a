import { CodedError } from '@/lib/core/errors';
import { sql } from '@/lib/sql/template';
import type { Settings } from '../warehouse';

export interface ProfileRow {
  name: string;
  value: string;
  max: string | null;
  readonly: number;
}

/** What the user's profile fixes: its `readonly` level, and the settings that it changes, bounds or locks. */
export interface Profile {
  readonly: number;
  settings: ReadonlyMap<string, ProfileRow>;
}

export const PROFILE_QUERY = sql`SELECT name, value, max, readonly FROM system.settings
  WHERE changed OR max IS NOT NULL OR (readonly AND getSetting('readonly') != 1) OR name IN ('readonly', 'max_threads')`;

// Zero means "no limit" for each of these.
const LIMITS = /^max_(execution_time|memory_usage|threads|result_\w+|\w+_to_read)$/;

// On in a profile, each of these would make an answer out of date, or other than standard SQL's.
const DISTORTING = [
  'use_query_cache',
  'aggregate_functions_null_for_empty',
  'empty_result_for_aggregation_by_empty_set',
  'skip_unavailable_shards',
  'distributed_group_by_no_merge',
  'limit',
];

/** The server shows a value that it chose itself as 'auto(8)'. */
const numberOf = (shown: string): number => Number(/\d+(\.\d+)?/.exec(shown)?.[0]);

export function profileOf(rows: readonly ProfileRow[]): Profile {
  const settings = new Map(rows.map((row) => [row.name, row]));
  return { readonly: Number(settings.get('readonly')?.value ?? 0), settings };
}

/** The settings to send: those that the user may change, with no limit looser than the profile's. */
export function settingsFor(profile: Profile, wanted: Settings, required: Settings, username: string): Settings {
  const mayChange = (name: string): boolean => profile.readonly !== 1 && !profile.settings.get(name)?.readonly;
  if (
    'additional_table_filters' in required &&
    (profile.settings.get('additional_table_filters')?.value ?? '{}') !== '{}'
  ) {
    const message = `This query needs additional_table_filters, and would lift those in the profile of user "${username}". Use row policies for them.`;
    throw new CodedError('WAREHOUSE_READONLY', message);
  }
  for (const [name, value] of Object.entries(required)) {
    if (mayChange(name) || profile.settings.get(name)?.value === String(value)) continue;
    throw new CodedError(
      'WAREHOUSE_READONLY',
      `This query needs the setting ${name} = ${value}, which user "${username}" may not change. Put it in the user's profile, or give the user readonly = 2.`,
    );
  }
  const tightest = (name: string, value: string | number): string | number => {
    const fixed = profile.settings.get(name);
    // A workload carries limits of its own, so the one that a profile assigns stays.
    if (fixed?.value && name === 'workload') return fixed.value;
    if (!fixed || !LIMITS.test(name)) return value;
    const limits = [value, numberOf(fixed.value), fixed.max].map(Number).filter((limit) => limit > 0);
    return limits.length > 0 ? Math.min(...limits) : value;
  };
  const undone = Object.fromEntries(DISTORTING.filter((name) => profile.settings.has(name)).map((name) => [name, 0]));
  // Any other mode turns a limit into a silently partial result.
  const modes = [...profile.settings.keys()].filter((name) => name.includes('_overflow_mode'));
  const whole = Object.fromEntries(modes.map((name) => [name, 'throw']));
  const allowed = Object.entries({ ...undone, ...whole, ...wanted, ...required }).filter(([name]) => mayChange(name));
  return Object.fromEntries(allowed.map(([name, value]) => [name, tightest(name, value)]));
}
