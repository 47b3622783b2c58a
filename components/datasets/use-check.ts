'use client';

import { keepPreviousData, skipToken, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api, errorCodeOf } from '@/components/api/client';
import { ON_DEMAND } from '@/components/api/on-demand';
import type { Completion } from '@/components/ui/sql-editor';
import { useDebounced } from '@/components/ui/use-debounced';
import type { DatasetCheck, Field, NodeColumn } from '@/lib/datasets/schema';
import { askable, unfinishedFields, type Draft } from './draft';
import type { Verdicts } from './field-rows';

interface Checked extends DatasetCheck {
  verdicts: Verdicts;
  /** The problems that belong to no one field. */
  general: string[];
  /** How many fields are unfinished or have a problem. */
  faultyFields: number;
  isChecking: boolean;
  /** The warehouse gave no verdict, which is no fault of the dataset. */
  isUnchecked: boolean;
}

export function completionsOf(nodes: readonly { columns: NodeColumn[] }[]): Completion[] {
  return nodes.flatMap(({ columns }) => columns.map(({ sql, type }) => ({ label: sql, detail: type })));
}

/** Asks the warehouse about the nodes and the finished fields, as they are typed. */
export function useCheck(draft: Draft, savedFields: Field[], mayCheck: boolean): Checked {
  const unfinished = unfinishedFields(draft);
  const [input] = useDebounced(askable(draft));
  const check = useQuery(
    api.datasets.check.queryOptions({
      input: mayCheck ? input : skipToken,
      placeholderData: keepPreviousData,
      ...ON_DEMAND,
    }),
  );
  const [unchecked] = useState<DatasetCheck>({ nodes: [], fields: savedFields, problems: [] });
  const { nodes, fields, problems } = check.data ?? unchecked;

  const verdicts: Verdicts = ({ id, name }) => {
    const problem = unfinished.get(id) ?? problems.find(({ field }) => field === name)?.message;
    return problem ? { problem } : { type: fields.find((field) => field.name === name)?.type };
  };
  return {
    nodes,
    fields,
    problems,
    verdicts,
    general: check.error ? [check.error.message] : problems.flatMap(({ field, message }) => (field ? [] : [message])),
    faultyFields: [...draft.dimensions, ...draft.measures].filter((field) => verdicts(field).problem).length,
    isUnchecked: check.isError && errorCodeOf(check.error) !== 'BAD_REQUEST',
    isChecking: check.isFetching,
  };
}
