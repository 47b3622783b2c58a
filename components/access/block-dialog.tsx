'use client';

import { useMutation, useQuery, useQueryClient, type UseQueryResult } from '@tanstack/react-query';
import { useId, useState, type ReactNode } from 'react';
import { toast } from 'sonner';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import { QueryState } from '@/components/ui/query-state';
import { Notice } from '@/components/ui/states';
import { BlockPlanReport } from './block-plan';

/** The tables of a connection, or the columns of one. */
function useNames(input: { connection: string; table?: string }, enabled = true): UseQueryResult<string[]> {
  return useQuery({
    enabled,
    queryKey: api.access.blockable.key({ input }),
    queryFn: () => allItems('names', (cursor) => client.access.blockable({ ...input, cursor })),
  });
}

export function BlockDialog({ connection, onClose }: { connection: string; onClose: () => void }): ReactNode {
  const listId = useId();
  const queryClient = useQueryClient();
  const [target, setTarget] = useState<{ table: string; column: string | null }>({ table: '', column: null });
  const [reason, setReason] = useState('');
  const tables = useNames({ connection });
  const isChosen = tables.data?.includes(target.table) ?? false;
  const columns = useNames({ connection, table: target.table }, isChosen);
  const plan = useQuery(
    api.access.block.queryOptions({ input: { connection, ...target }, enabled: isChosen, gcTime: 0 }),
  );
  const block = useMutation(
    api.access.block.mutationOptions({
      onSuccess: () => {
        onClose();
        toast.success(`Blocked ${target.column === null ? target.table : `${target.column} of ${target.table}`}`);
        void queryClient.invalidateQueries();
      },
    }),
  );

  return (
    <Dialog
      open
      wide
      onOpenChange={onClose}
      title="Block a table or column"
      description="It holds at once and for every role, in datasets, previews, imports and new SQL views."
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button
            variant="danger"
            busy={block.isPending}
            disabledReason={isChosen && plan.data ? null : 'Choose a table, and see what the block would stop.'}
            onClick={() => block.mutate({ connection, ...target, reason: reason || undefined, confirm: true })}
          >
            {target.column === null ? 'Block the table' : 'Block the column'}
          </Button>
        </>
      }
    >
      <div className="grid gap-3 sm:grid-cols-2">
        <Field label="Table" error={tables.error?.message}>
          <Input
            list={listId}
            autoComplete="off"
            placeholder="database.name"
            value={target.table}
            onChange={(event) => setTarget({ table: event.target.value, column: null })}
          />
          <datalist id={listId}>
            {tables.data?.map((table) => (
              <option key={table} value={table} />
            ))}
          </datalist>
        </Field>
        <Field label="Column" error={columns.error?.message}>
          <Select
            disabled={!isChosen}
            value={target.column ?? ''}
            onChange={(event) => setTarget({ ...target, column: event.target.value || null })}
          >
            <option value="">The whole table</option>
            {columns.data?.map((column) => (
              <option key={column} value={column}>
                {column}
              </option>
            ))}
          </Select>
        </Field>
        <Field label="Reason (optional)" className="sm:col-span-2">
          <Input maxLength={1000} value={reason} onChange={(event) => setReason(event.target.value)} />
        </Field>
      </div>
      {isChosen ? (
        <QueryState query={plan}>{(data) => <BlockPlanReport plan={data} />}</QueryState>
      ) : (
        <p className="text-muted">Choose a table from the list to see what the block would stop.</p>
      )}
      {block.error && <Notice tone="bad">{block.error.message}</Notice>}
    </Dialog>
  );
}
