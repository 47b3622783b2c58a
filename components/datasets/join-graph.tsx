'use client';

import {
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type Edge,
  type EdgeProps,
  type Node,
  type NodeProps,
} from '@xyflow/react';
import { CircleAlert, Code, Plus, Table2, Trash2, TriangleAlert } from 'lucide-react';
import { useEffect, useMemo, useRef, type FocusEvent, type ReactNode, type Ref } from 'react';
import { place, type Placement, type Shape } from '@/components/lineage/layout';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { cn } from '@/components/ui/cn';
import { Ports, STILL_GRAPH, ZoomButtons } from '@/components/ui/graph';
import { MAX_JOINS, type DatasetCheck } from '@/lib/datasets/schema';
import type { Draft } from './draft';
import { nodesOf, parentsOf, type DraftNode } from './draft-graph';
import { useNames } from './references';

const SIZE = { width: 216, height: 60 };
const GAP = 76;
const MARGIN = 20;

const FLAGS = {
  problem: { tone: 'bad', icon: CircleAlert, children: 'Problem' },
  repeats: { tone: 'warn', icon: TriangleAlert, children: 'Key repeats' },
} as const;

interface JoinGraphProps {
  draft: Draft;
  known: DatasetCheck['nodes'];
  flagOf: (alias: string) => keyof typeof FLAGS | undefined;
  denial: string | null;
  onAdd: (from?: string) => void;
  /** By position: the source is 0. */
  onOpen: (index: number) => void;
  onRemove: (index: number) => void;
}

type TableNode = Node<{ node: DraftNode; index: number; graph: JoinGraphProps }, 'table'>;
type JoinEdge = Edge<{ path: string; type: DraftNode['type']; end: { x: number; y: number } }, 'join'>;

function addDenial({ draft, denial }: JoinGraphProps): string | null {
  return denial ?? (draft.joins.length >= MAX_JOINS ? `A dataset has at most ${MAX_JOINS} joins.` : null);
}

function TableCard({ id, data: { node, index, graph } }: NodeProps<TableNode>): ReactNode {
  const { alias, table = 'SQL', type, on } = node;
  const flow = useReactFlow();
  const flag = graph.flagOf(alias);
  const Icon = node.table ? Table2 : Code;
  const keys = on?.map((pair) => pair.join(' = ')).join(' and ');

  /** A node that the keyboard reaches may lie outside the frame. */
  const reveal = ({ currentTarget, target }: FocusEvent<HTMLElement>): void => {
    const frame = currentTarget.closest('.react-flow')?.getBoundingClientRect();
    const card = currentTarget.getBoundingClientRect();
    if (!frame || !target.matches(':focus-visible')) return;
    if (card.left < frame.left || card.right > frame.right || card.top < frame.top || card.bottom > frame.bottom) {
      void flow.fitView({ nodes: [{ id }], maxZoom: flow.getZoom() });
    }
  };

  return (
    <Ports>
      <div
        onFocus={reveal}
        className={cn(
          'nopan pointer-events-auto relative flex size-full rounded-md border border-line-strong bg-surface hover:shadow-md',
          index === 0 && 'border-accent bg-accent-soft',
          flag === 'problem' && 'border-bad',
        )}
      >
        <button
          type="button"
          title={[table, keys].filter(Boolean).join('\n')}
          onClick={() => graph.onOpen(index)}
          className="flex min-w-0 flex-1 flex-col justify-center gap-0.5 rounded-md pl-2.5 text-left"
        >
          <span className="flex w-full items-center gap-1.5">
            <Icon aria-hidden className="size-3.5 shrink-0 text-muted" />
            <span className="max-w-24 shrink-0 truncate font-semibold">{alias}</span>{' '}
            <span className="truncate text-xs">{table}</span>
          </span>{' '}
          <span className={cn('line-clamp-2 text-[11px] leading-3.5 wrap-anywhere text-muted', keys && 'font-mono')}>
            {keys && <span className="sr-only">{type} join on </span>}
            {keys ?? 'Fact table'}
          </span>
          {flag && <Badge {...FLAGS[flag]} className="absolute -top-2.5 right-8 h-4 text-[10px]" />}
        </button>
        <div className="flex flex-col justify-center pr-0.5">
          <Button
            variant="ghost"
            size="sm"
            icon={Plus}
            aria-label={`Add a join to ${alias}`}
            disabledReason={addDenial(graph)}
            onClick={() => graph.onAdd(alias)}
          />
          {index > 0 && (
            <Button
              variant="ghost"
              size="sm"
              icon={Trash2}
              aria-label={`Remove the join ${alias}`}
              disabledReason={graph.denial}
              onClick={() => graph.onRemove(index)}
            />
          )}
        </div>
      </div>
    </Ports>
  );
}

function JoinLine({ data }: EdgeProps<JoinEdge>): ReactNode {
  if (!data) return null;
  const { path, type, end } = data;
  return (
    <g className="cursor-pointer">
      <path
        d={path}
        fill="none"
        stroke="var(--muted)"
        strokeWidth={1.25}
        strokeDasharray={type === 'left' ? '5 4' : undefined}
      />
      <rect
        x={end.x - 46}
        y={end.y - 8}
        width={40}
        height={16}
        rx={8}
        className="pointer-events-auto fill-surface stroke-line-strong"
      />
      <text x={end.x - 26} y={end.y + 3} textAnchor="middle" className="fill-muted text-[9px] font-medium uppercase">
        {type}
      </text>
    </g>
  );
}

const NODE_TYPES = { table: TableCard };
const EDGE_TYPES = { join: JoinLine };

export function JoinGraph({ addButton, ...props }: JoinGraphProps & { addButton: Ref<HTMLButtonElement> }): ReactNode {
  return (
    <ReactFlowProvider>
      <Card
        flush
        title="Tables"
        description={props.denial ? 'Open one to read it' : 'Open one to edit it, or to add fields from its columns'}
        actions={
          <>
            <ZoomButtons />
            <Button
              ref={addButton}
              size="sm"
              icon={Plus}
              disabledReason={addDenial(props)}
              onClick={() => props.onAdd()}
            >
              Add join
            </Button>
          </>
        }
      >
        <PlacedGraph {...props} />
      </Card>
    </ReactFlowProvider>
  );
}

/** Takes the shape as JSON, so that only a different one moves the nodes. */
function usePlacement(shape: string): Placement {
  return useMemo(() => place(JSON.parse(shape) as Shape), [shape]);
}

function PlacedGraph(props: JoinGraphProps): ReactNode {
  const { draft, known, onOpen } = props;
  const all = nodesOf(draft);
  const names = useNames(draft.joins.flatMap(({ on }) => on.flat())).data ?? new Map<string, string[][]>();
  // Nodes go by position, so that one keeps the focus when it is renamed.
  const links = parentsOf(draft, { names, nodes: known }).flatMap((parents, index) =>
    parents.map((parent) => ({ from: String(parent), to: String(index + 1) })),
  );
  const shape = JSON.stringify({
    nodes: all.map((_, index) => ({ id: String(index), height: SIZE.height })),
    edges: links,
    nodeWidth: SIZE.width,
    gap: GAP,
  } satisfies Shape);
  const placement = usePlacement(shape);

  const { fitView } = useReactFlow();
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // It also reports once at the start, which fits a new shape. React Flow learns the size within the same frame.
    const observer = new ResizeObserver(() => requestAnimationFrame(() => void fitView(STILL_GRAPH.fitViewOptions)));
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [fitView, placement]);

  const cornerOf = (index: number): { x: number; y: number } => placement.corners[index] ?? { x: 0, y: 0 };
  const nodes = all.map((node, index): TableNode => ({
    id: String(index),
    type: 'table',
    position: cornerOf(index),
    ...SIZE,
    measured: SIZE,
    data: { node, index, graph: props },
  }));
  const edges = links.map(({ from, to }, index): JoinEdge => {
    const [join, { x, y }] = [all[Number(to)], cornerOf(Number(to))];
    return {
      id: `${from} ${to}`,
      type: 'join',
      source: from,
      target: to,
      ariaLabel: `${join?.type} join from ${all[Number(from)]?.alias} to ${join?.alias}`,
      data: { path: placement.paths[index] ?? '', type: join?.type, end: { x, y: y + SIZE.height / 2 } },
    };
  });

  return (
    <div ref={frame} className="max-h-[70dvh] min-h-40 lg:min-h-full" style={{ height: placement.height + 2 * MARGIN }}>
      <ReactFlow
        aria-label="Join graph"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onEdgeClick={(_, { target }) => onOpen(Number(target))}
        {...STILL_GRAPH}
      />
    </div>
  );
}
