'use client';

import { useQuery, useQueryClient } from '@tanstack/react-query';
import { EyeOff, Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { allItems } from '@/components/api/all-pages';
import { api, client } from '@/components/api/client';
import { useRoleDenial } from '@/components/api/session';
import { RelativeTime } from '@/components/format/relative-time';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ConfirmDelete } from '@/components/ui/confirm-delete';
import { QueryState } from '@/components/ui/query-state';
import { EmptyState } from '@/components/ui/states';
import { HeadRow, Table, Td, Tr } from '@/components/ui/table';
import { contract } from '@/lib/api/contract/contract';
import type { Block } from '@/lib/blocks/schema';
import { BlockDialog } from './block-dialog';

export function BlocksCard({ connection }: { connection: string }): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const denial = useRoleDenial(contract.access.block);
  const blocks = useQuery({
    queryKey: api.access.blocks.key({ input: { connection } }),
    queryFn: () => allItems('blocks', (cursor) => client.access.blocks({ connection, cursor })),
  });
  return (
    <Card
      flush
      title={`Blocked tables and columns of ${connection}`}
      description="No dataset, preview or new SQL view can read these. The hard boundary is ClickHouse's own grants: revoke what must never be read."
      actions={
        <Button variant="primary" icon={Plus} disabledReason={denial} onClick={() => setAdding(true)}>
          Add a block
        </Button>
      }
    >
      <QueryState query={blocks}>
        {(all) =>
          all.length === 0 ? (
            <EmptyState icon={EyeOff} title="Nothing is blocked">
              Datasets can read everything that the connection&apos;s user can.
            </EmptyState>
          ) : (
            <Table label="Blocks" wideOnly={[3, 4]}>
              <HeadRow columns={['Table', 'Column', 'Reason', 'Blocked by']} />
              <tbody>
                {all.map((block) => (
                  <BlockRow key={block.id} connection={connection} block={block} denial={denial} />
                ))}
              </tbody>
            </Table>
          )
        }
      </QueryState>
      {isAdding && <BlockDialog connection={connection} onClose={() => setAdding(false)} />}
    </Card>
  );
}

function BlockRow({
  connection,
  block,
  denial,
}: {
  connection: string;
  block: Block;
  denial: string | null;
}): ReactNode {
  const queryClient = useQueryClient();
  const { id, table, column, reason, createdBy, createdAt } = block;
  return (
    <Tr>
      <Td className="font-mono text-xs">{table}</Td>
      <Td className="whitespace-nowrap">
        {column === null ? (
          <span className="text-muted">The whole table</span>
        ) : (
          <span className="font-mono text-xs">{column}</span>
        )}
      </Td>
      <Td className="min-w-40 wrap-anywhere">{reason}</Td>
      <Td className="whitespace-nowrap text-muted">
        {createdBy}, <RelativeTime at={createdAt} />
      </Td>
      <Td className="text-right">
        <ConfirmDelete
          verb="Remove"
          size="sm"
          what={`the block of ${column === null ? table : `${table}.${column}`}`}
          disabledReason={denial}
          remove={() => client.access.lift({ connection, blockId: id })}
          onGone={() => void queryClient.invalidateQueries()}
        >
          Datasets, previews and SQL views can read it again at once.
        </ConfirmDelete>
      </Td>
    </Tr>
  );
}
