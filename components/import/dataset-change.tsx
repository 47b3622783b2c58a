import Link from 'next/link';
import type { ReactNode } from 'react';
import { datasetHref } from '@/components/charts/hrefs';
import { formatCount } from '@/components/format/numbers';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { SqlBlock } from '@/components/ui/sql-block';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import type { ImportPlan } from '@/lib/charts/import/schema';
import type { Measure } from '@/lib/datasets/schema';

const ACTIONS = {
  reuse: { tone: 'good', label: 'Found' },
  extend: { tone: 'warn', label: 'To be extended' },
  create: { tone: 'info', label: 'New' },
} as const;

function describeMeasure({ formula, agg = 'count', level, sql = '', where }: Measure): string {
  const aggregate = level === undefined ? agg : `${agg}(${level})`;
  return formula ?? `${aggregate}(${sql})${where ? ` where ${where}` : ''}`;
}

/** What saving does to the dataset. */
export function DatasetChange({ plan, actions }: { plan: ImportPlan; actions: ReactNode }): ReactNode {
  const { action, name, dataset, added } = plan;
  const dimensions = new Map(Object.entries(dataset.dimensions));
  const measures = new Map(Object.entries(dataset.measures));
  const link = (
    <Link href={datasetHref(name)} className="link">
      {dataset.title ?? name}
    </Link>
  );
  return (
    <Card title="Dataset" actions={actions}>
      <div className="flex flex-col gap-3">
        <p className="wrap-anywhere">
          <Badge tone={ACTIONS[action].tone} className="mr-2">
            {ACTIONS[action].label}
          </Badge>
          {action === 'reuse' && <>{link} has every field that the SELECT uses.</>}
          {action === 'extend' && (
            <>
              {link} reads the same tables, and gains {formatCount(added.length, 'field')}.
            </>
          )}
          {action === 'create' && 'It has the fields that this SELECT uses. Later imports add theirs.'}
        </p>
        {action === 'create' &&
          [dataset.source, ...dataset.joins].map((node, index) => {
            const join = dataset.joins[index - 1];
            return (
              <div key={node.alias} className="flex flex-col gap-1.5 text-xs">
                <p className="font-mono wrap-anywhere">
                  <span className="text-muted">{join ? `${join.type.toUpperCase()} JOIN` : 'FROM'}</span>{' '}
                  {node.table ?? '(SQL)'} <span className="text-muted">AS</span> {node.alias}
                  {join && <span className="text-muted"> ON </span>}
                  {join?.on.map((pair) => pair.join(' = ')).join(' AND ')}
                </p>
                {node.sql && <SqlBlock sql={node.sql} label={`SQL of ${node.alias}`} className="max-h-40" />}
              </div>
            );
          })}
        {added.length > 0 && (
          <Table label="Added fields" frameClassName="max-h-80 rounded-md border">
            <thead>
              <tr>
                <Th>Field</Th>
                <Th>Role</Th>
                <Th>Definition</Th>
              </tr>
            </thead>
            <tbody>
              {[...dimensions.keys(), ...measures.keys()]
                .filter((field) => added.includes(field))
                .map((field) => {
                  const [dimension, measure] = [dimensions.get(field), measures.get(field)];
                  return (
                    <Tr key={field}>
                      <Td className="font-medium">{field}</Td>
                      <Td className="text-muted">{measure ? 'Measure' : 'Dimension'}</Td>
                      <Td className="min-w-40 font-mono text-xs wrap-anywhere [font-variant-ligatures:none]">
                        {measure ? describeMeasure(measure) : dimension?.sql}
                        {dimension?.epoch && ` (epoch, ${dimension.epoch})`}
                      </Td>
                    </Tr>
                  );
                })}
            </tbody>
          </Table>
        )}
      </div>
    </Card>
  );
}
