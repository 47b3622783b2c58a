'use client';

import '@xyflow/react/dist/base.css';
import {
  Handle,
  Panel,
  Position,
  ReactFlow,
  useReactFlow,
  type Edge,
  type EdgeProps,
  type Node,
  type NodeProps,
} from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { useMemo, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import type { Lineage, LineageEdge } from '@/lib/api/contract/views';
import { edgeKindSchema } from '@/lib/monitor/schema';
import { EDGE_LOOKS, LAG_HALO } from './edge-looks';
import { NODE_WIDTH, place, type Shape } from './layout';
import { NodeCard, type NodeCardProps } from './node-card';

type CardNode = Node<NodeCardProps, 'card'>;
type RoutedEdge = Edge<{ edge: LineageEdge; path: string; isDimmed: boolean }, 'routed'>;

const MARGIN = 24;
const FIT = { padding: '16px', minZoom: 0.7, maxZoom: 1 } as const;

function Card({ data }: NodeProps<CardNode>): ReactNode {
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      <NodeCard {...data} />
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
    </>
  );
}

function Routed({ data }: EdgeProps<RoutedEdge>): ReactNode {
  if (!data) return null;
  return (
    <g fill="none" opacity={data.isDimmed ? 0.15 : 1}>
      {data.edge.causesLag && <path d={data.path} style={LAG_HALO} />}
      <path d={data.path} style={EDGE_LOOKS[data.edge.kind].style} markerEnd="url(#lineage-arrow)" />
    </g>
  );
}

const NODE_TYPES = { card: Card };
const EDGE_TYPES = { routed: Routed };

export function LineageGraph({ lineage, focus }: { lineage: Lineage; focus: string | null }): ReactNode {
  const [hovered, setHovered] = useState<string | null>(null);
  const shape: Shape = {
    nodes: lineage.nodes.map(({ id, type }) => ({ id, height: type === 'chart' ? 24 : 40 })),
    edges: lineage.edges.map(({ from, to }) => ({ from, to })),
  };
  // Health and row counts change with each scan. Only a new shape moves the nodes and resets the viewport.
  const shapeJson = JSON.stringify(shape);
  const placement = useMemo(() => place(JSON.parse(shapeJson) as Shape), [shapeJson]);

  const causes = new Set(lineage.nodes.map(({ view }) => view?.upstreamCause));
  const nodes = lineage.nodes.map((node, index): CardNode => {
    const size = { width: NODE_WIDTH, height: shape.nodes[index]?.height ?? 0 };
    return {
      id: node.id,
      type: 'card',
      position: placement.corners[index] ?? { x: 0, y: 0 },
      ...size,
      measured: size,
      data: { node, isFocus: node.id === focus, isCause: causes.has(node.id) },
    };
  });
  const isHovering = lineage.nodes.some(({ id }) => id === hovered);
  const edges = lineage.edges.map((edge, index): RoutedEdge => ({
    id: String(index),
    type: 'routed',
    source: edge.from,
    target: edge.to,
    ariaLabel: `${EDGE_LOOKS[edge.kind].label}: from ${edge.from} to ${edge.to}`,
    data: {
      edge,
      path: placement.paths[index] ?? '',
      isDimmed: isHovering && edge.from !== hovered && edge.to !== hovered,
    },
  }));

  return (
    <>
      <EdgeLegend edges={lineage.edges} />
      <div className="max-h-[70dvh] min-h-64 lg:max-h-400" style={{ height: placement.height + 2 * MARGIN }}>
        <ReactFlow
          key={shapeJson}
          aria-label="Lineage graph"
          nodes={nodes}
          edges={edges}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          onNodeMouseEnter={(_, node) => setHovered(node.id)}
          onNodeMouseLeave={() => setHovered(null)}
          fitView
          fitViewOptions={FIT}
          minZoom={0.1}
          nodesDraggable={false}
          nodesConnectable={false}
          nodesFocusable={false}
          edgesFocusable={false}
          elementsSelectable={false}
          panActivationKeyCode={null}
          zoomOnScroll={false}
          preventScrolling={false}
          className="[--xy-attribution-background-color:transparent] [--xy-background-color:transparent] [&_.react-flow\_\_attribution_a]:text-muted!"
        >
          <ZoomButtons />
        </ReactFlow>
      </div>
    </>
  );
}

function ZoomButtons(): ReactNode {
  const flow = useReactFlow();
  return (
    <Panel position="top-right" className="m-2! flex rounded-md border bg-surface">
      <Button variant="ghost" size="sm" icon={Plus} aria-label="Zoom in" onClick={() => void flow.zoomIn()} />
      <Button variant="ghost" size="sm" icon={Minus} aria-label="Zoom out" onClick={() => void flow.zoomOut()} />
      <Button
        variant="ghost"
        size="sm"
        icon={Maximize}
        aria-label="Fit the whole graph"
        onClick={() => void flow.fitView({ ...FIT, minZoom: 0.1 })}
      />
    </Panel>
  );
}

function EdgeLegend({ edges }: Pick<Lineage, 'edges'>): ReactNode {
  const looks = edgeKindSchema.options
    .filter((kind) => edges.some((edge) => edge.kind === kind))
    .map((kind) => EDGE_LOOKS[kind]);
  if (edges.some((edge) => edge.causesLag)) {
    looks.push({ label: 'Carries lag', meaning: 'It leads from the cause to a view that lags', style: LAG_HALO });
  }
  return (
    <div className="border-b px-4 py-2">
      <svg aria-hidden className="absolute size-0">
        <marker
          id="lineage-arrow"
          markerUnits="userSpaceOnUse"
          markerWidth="6"
          markerHeight="7"
          refX="5.5"
          refY="3.5"
          orient="auto"
        >
          <path d="M0,0 L6,3.5 L0,7 Z" fill="context-stroke" />
        </marker>
      </svg>
      <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
        {looks.map(({ label, meaning, style }) => (
          <li key={label} title={meaning} className="flex items-center gap-1.5">
            <svg aria-hidden width="22" height="8">
              <path d="M0,4 H22" style={style} />
            </svg>
            {label}
          </li>
        ))}
      </ul>
    </div>
  );
}
