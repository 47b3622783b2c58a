'use client';

import { keepPreviousData, useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api, client } from '@/components/api/client';
import type { Draft } from './draft';
import { mapRowSql, rowSqlOf, type Reading } from './draft-graph';

/** The names that each expression reads, by the server's parser. */
export function useNames(expressions: string[]): UseQueryResult<Reading['names']> {
  return useQuery({
    queryKey: api.datasets.references.key({ input: { expressions } }),
    queryFn: async () =>
      (await client.datasets.references({ expressions })).expressions.map(({ sql, names }) => [sql, names] as const),
    select: (entries) => new Map(entries),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  });
}

/** Makes the keys and the fields that say `from.column` say `to.column`. */
export async function withAliasRenamed(draft: Draft, rename: { from: string; to: string }): Promise<Draft> {
  if (rename.from === rename.to) return draft;
  const before = rowSqlOf(draft);
  const { expressions } = await client.datasets.references({ expressions: before, rename });
  return mapRowSql(draft, (sql) => expressions[before.indexOf(sql)]?.sql ?? sql);
}
