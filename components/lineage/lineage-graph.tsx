'use client';

import { ReactFlow, ReactFlowProvider, type Edge, type EdgeProps, type Node, type NodeProps } from '@xyflow/react';
import { useState, type ReactNode } from 'react';
import { Ports, STILL_GRAPH, ZoomButtons } from '@/components/ui/graph';
import type { Lineage, LineageEdge } from '@/lib/api/contract/views';
import { edgeKindSchema } from '@/lib/monitor/schema';
import { EDGE_LOOKS, LAG_HALO } from './edge-looks';
import { NODE_WIDTH, place, type Shape } from './layout';
import { NodeCard, type NodeCardProps } from './node-card';

type CardNode = Node<NodeCardProps, 'card'>;
type RoutedEdge = Edge<{ edge: LineageEdge; path: string; isDimmed: boolean }, 'routed'>;

const MARGIN = 16;
const PHONE_PX = 640;

/** A phone shows two columns, and those in the middle of the graph say little. */
const FROM_THE_SOURCES = { fitView: false, defaultViewport: { x: MARGIN, y: MARGIN, zoom: 0.8 } };

function Card({ data }: NodeProps<CardNode>): ReactNode {
  return (
    <Ports>
      <NodeCard {...data} />
    </Ports>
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

interface LineageGraphProps {
  lineage: Lineage;
  focus: string | null;
}

export function LineageGraph({ lineage, focus }: LineageGraphProps): ReactNode {
  const shape: Shape = {
    nodes: lineage.nodes.map(({ id, type }) => ({ id, height: type === 'chart' ? 24 : 40 })),
    edges: lineage.edges.map(({ from, to }) => ({ from, to })),
  };
  // Health and row counts change with each scan. Only a new shape moves the nodes and resets the viewport.
  return (
    <ReactFlowProvider key={JSON.stringify(shape)}>
      <div className="flex items-center justify-between gap-4 border-b py-1 pr-2 pl-4">
        <EdgeLegend edges={lineage.edges} />
        <ZoomButtons />
      </div>
      <PlacedGraph lineage={lineage} focus={focus} shape={shape} />
    </ReactFlowProvider>
  );
}

function PlacedGraph({ lineage, focus, shape }: LineageGraphProps & { shape: Shape }): ReactNode {
  const [placement] = useState(() => place(shape));
  const [hovered, setHovered] = useState<string | null>(null);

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
  const edges = lineage.edges.map((edge, index): RoutedEdge => ({
    id: String(index),
    type: 'routed',
    source: edge.from,
    target: edge.to,
    ariaLabel: `${EDGE_LOOKS[edge.kind].label}: from ${edge.from} to ${edge.to}`,
    data: {
      edge,
      path: placement.paths[index] ?? '',
      isDimmed: hovered !== null && edge.from !== hovered && edge.to !== hovered,
    },
  }));

  return (
    <div className="max-h-[70dvh] min-h-64 lg:max-h-400" style={{ height: placement.height + 2 * MARGIN }}>
      <ReactFlow
        aria-label="Lineage graph"
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onNodeMouseEnter={(_, node) => setHovered(node.id)}
        onNodeMouseLeave={() => setHovered(null)}
        {...STILL_GRAPH}
        {...(focus === null && window.innerWidth < PHONE_PX && FROM_THE_SOURCES)}
      />
    </div>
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
    <div>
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
