'use client';

import { useRef, useState, type ComponentProps, type ReactNode } from 'react';
import { Dialog } from '@/components/ui/dialog';
import { Facts } from '@/components/ui/facts';
import { SqlBlock } from '@/components/ui/sql-block';
import type { Draft } from './draft';
import { nodesOf, type DraftNode } from './draft-graph';
import { JoinGraph } from './join-graph';
import { NodeDialog, type NodeTarget } from './node-dialog';
import { RemoveJoinDialog } from './remove-join-dialog';

interface TablesEditorProps extends Pick<ComponentProps<typeof JoinGraph>, 'draft' | 'known' | 'flagOf' | 'denial'> {
  onChange: (draft: Draft) => void;
}

/** The graph, and the dialogs that change it. */
export function TablesEditor({ onChange, ...graph }: TablesEditorProps): ReactNode {
  const { draft, known, denial } = graph;
  const [opened, setOpened] = useState<(NodeTarget & { isRemoval?: boolean }) | null>(null);
  const addButton = useRef<HTMLButtonElement>(null);
  const onClose = (): void => setOpened(null);
  const onApply = (next: Draft): void => {
    onChange(next);
    onClose();
    // The dialog gives the focus back to its opener, unless that went with the last node.
    if (opened?.isRemoval) setTimeout(() => addButton.current?.focus());
  };
  const dialog = { draft, known, onApply, onClose };
  const removed = opened?.isRemoval ? draft.joins[opened.index - 1] : undefined;

  return (
    <>
      <JoinGraph
        {...graph}
        addButton={addButton}
        onAdd={(from) => setOpened({ index: draft.joins.length + 1, isNew: true, from })}
        onOpen={(index) => setOpened({ index, isNew: false })}
        onRemove={(index) => setOpened({ index, isNew: false, isRemoval: true })}
      />
      {removed && <RemoveJoinDialog {...dialog} join={removed} />}
      {opened && !removed && !denial && <NodeDialog {...dialog} target={opened} />}
      {opened && denial && <NodeFacts node={nodesOf(draft)[opened.index]} onClose={onClose} />}
    </>
  );
}

function NodeFacts({ node, onClose }: { node: DraftNode | undefined; onClose: () => void }): ReactNode {
  if (!node) return null;
  const keys = node.on?.map((pair) => pair.join(' = ')).join(' and ');
  return (
    <Dialog open onOpenChange={onClose} title={node.alias}>
      <Facts facts={{ Table: node.table ?? null, Join: node.type ?? null, Keys: keys ?? null }} />
      {node.sql && <SqlBlock sql={node.sql} />}
    </Dialog>
  );
}
