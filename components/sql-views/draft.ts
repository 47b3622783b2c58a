import { contentOf } from '@/components/datasets/merge';
import { listed } from '@/lib/core/words';
import { refreshPolicySchema } from '@/lib/refresh/schema';
import { sqlViewNameSchema, type SqlViewDefinition } from '@/lib/sql-views/schema';

export type KeyName = 'partitionBy' | 'orderBy';

/** A key that is null follows the check's proposal. */
export type Draft = Omit<SqlViewDefinition, KeyName> & Record<KeyName, string | null>;

export const BLANK_DRAFT: Draft = {
  sql: '',
  partitionBy: null,
  orderBy: null,
  ignoredTables: [],
  keepExpired: false,
  refresh: refreshPolicySchema.parse({}),
};

const PARTS: Record<keyof Draft, string> = {
  sql: 'the SELECT',
  partitionBy: 'the partition key',
  orderBy: 'the sort key',
  ignoredTables: 'the ignored sources',
  keepExpired: 'expired history',
  refresh: 'the schedule',
  targetLagSeconds: 'the target lag',
};

const PART_NAMES = Object.keys(PARTS) as (keyof Draft)[];

export function draftOf(definition: SqlViewDefinition): Draft {
  const { sql, partitionBy, orderBy, ignoredTables, keepExpired, refresh, targetLagSeconds } = definition;
  return { sql, partitionBy, orderBy, ignoredTables, keepExpired, refresh, targetLagSeconds };
}

export function changedParts(before: Draft, after: Draft): (keyof Draft)[] {
  return PART_NAMES.filter((part) => contentOf(before[part] ?? null) !== contentOf(after[part] ?? null));
}

export function describeParts(parts: readonly (keyof Draft)[]): string {
  return listed(parts.map((part) => PARTS[part]));
}

interface Merge {
  draft: Draft;
  /** What only the other side changed. */
  taken: (keyof Draft)[];
  /** What both changed, in different ways. `mine` was kept. */
  overruled: (keyof Draft)[];
}

export function mergeDrafts(base: Draft, mine: Draft, theirs: Draft): Merge {
  const [edited, differing] = [changedParts(base, mine), changedParts(mine, theirs)];
  const news = changedParts(base, theirs).filter((part) => differing.includes(part));
  const taken = news.filter((part) => !edited.includes(part));
  return {
    draft: { ...mine, ...Object.fromEntries(taken.map((part) => [part, theirs[part]])) },
    taken,
    overruled: news.filter((part) => edited.includes(part)),
  };
}

export function nameProblem(name: string): string | null {
  if (name === '') return 'Give the view a name.';
  return sqlViewNameSchema.safeParse(name).error?.issues[0]?.message ?? null;
}
