'use client';

import '@xyflow/react/dist/base.css';
import { Handle, Position, useReactFlow } from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';

/** Props for a React Flow that is laid out for the user. Its nodes hold their own buttons, and the page keeps the wheel. */
export const STILL_GRAPH = {
  fitView: true,
  fitViewOptions: { padding: '16px', minZoom: 0.7, maxZoom: 1 },
  minZoom: 0.1,
  nodesDraggable: false,
  nodesConnectable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  panActivationKeyCode: null,
  zoomOnScroll: false,
  preventScrolling: false,
  className: String.raw`[--xy-attribution-background-color:transparent] [--xy-background-color:transparent] [&_.react-flow\_\_attribution_a]:text-muted!`,
} as const;

/** React Flow draws no edge to a node without handles. */
export function Ports({ children }: { children: ReactNode }): ReactNode {
  return (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
      {children}
      <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
    </>
  );
}

export function ZoomButtons(): ReactNode {
  const flow = useReactFlow();
  return (
    <div className="flex">
      <Button variant="ghost" size="sm" icon={Plus} aria-label="Zoom in" onClick={() => void flow.zoomIn()} />
      <Button variant="ghost" size="sm" icon={Minus} aria-label="Zoom out" onClick={() => void flow.zoomOut()} />
      <Button
        variant="ghost"
        size="sm"
        icon={Maximize}
        aria-label="Fit the whole graph"
        onClick={() => void flow.fitView({ ...STILL_GRAPH.fitViewOptions, minZoom: STILL_GRAPH.minZoom })}
      />
    </div>
  );
}
