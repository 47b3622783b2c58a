'use client';

import type { ReactNode } from 'react';
import { formatCount } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { QueryState } from '@/components/ui/query-state';
import type { DatasetCheck } from '@/lib/datasets/schema';
import type { Draft } from './draft';
import { removalOf, rowSqlOf, type Join } from './draft-graph';
import { useNames } from './references';

interface RemoveJoinDialogProps {
  draft: Draft;
  join: Join;
  known: DatasetCheck['nodes'];
  onApply: (draft: Draft) => void;
  onClose: () => void;
}

export function RemoveJoinDialog({ draft, join, known, onApply, onClose }: RemoveJoinDialogProps): ReactNode {
  const names = useNames([...rowSqlOf(draft), ...draft.measures.flatMap(({ formula }) => formula ?? [])]);
  const removal = names.data && removalOf(draft, join.alias, { names: names.data, nodes: known });
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title={`Remove ${join.alias}?`}
      description={join.type === 'inner' && 'It is an inner join, so the rows that it left out will count again.'}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" disabled={!removal} onClick={() => removal && onApply(removal.rest)}>
            Remove
          </Button>
        </>
      }
    >
      <QueryState query={{ ...names, data: removal }}>
        {({ joins, fields }) => (
          <>
            {joins.length + fields.length === 0 && <p>No field and no other join uses it.</p>}
            <Lost noun="join" names={joins} />
            <Lost noun="field" names={fields} />
          </>
        )}
      </QueryState>
    </Dialog>
  );
}

function Lost({ noun, names }: { noun: string; names: string[] }): ReactNode {
  if (names.length === 0) return null;
  return (
    <p className="wrap-anywhere">
      This also removes {formatCount(names.length, noun)} that cannot work without it:{' '}
      <span className="font-medium">{names.join(', ')}</span>.
    </p>
  );
}
