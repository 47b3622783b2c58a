import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { labelOf } from '@/components/charts/edit/filters';
import { Reasons } from '@/components/charts/route-details';
import { formatCount, formatNumber } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { Disclosure } from '@/components/ui/disclosure';
import type { Field } from '@/lib/datasets/schema';
import type { Fix, Preview } from '@/lib/rollups/schema';

const MISSES_IN_SIGHT = 2;

export function DimensionCosts({ preview, fields }: { preview: Preview; fields: Field[] }): ReactNode {
  const { dimensionCosts, rows, exact, rollup } = preview;
  if (dimensionCosts.length === 0 || rows === 0) return null;
  return (
    <div className="flex flex-col gap-2 px-4 py-3">
      <h3 className="text-xs font-medium">Rows that each dimension adds</h3>
      <ul aria-label="Rows that each dimension adds" className="flex flex-col gap-1">
        {dimensionCosts.map(({ field, rowsAdded }) => (
          <li key={field} className="flex items-center gap-3">
            <span className="min-w-0 flex-1 truncate">
              {labelOf(field, fields)}
              {field === rollup.time?.field && <span className="text-muted"> by {rollup.time.grain}</span>}
            </span>
            <span className="tabular-nums">
              {exact ? '' : '≈ '}
              {formatNumber(rowsAdded)}
            </span>
            <span aria-hidden className="h-1 w-16 shrink-0 rounded-full bg-line">
              <span className="block h-full rounded-full bg-accent" style={{ width: `${(rowsAdded / rows) * 100}%` }} />
            </span>
          </li>
        ))}
      </ul>
      {rollup.time &&
        dimensionCosts[0]?.rowsAdded === 0 &&
        preview.basis.unit === 'partition' &&
        preview.basis.total > 1 && (
          <p className="text-xs text-muted">The time adds none, as rows are kept for each source partition anyway.</p>
        )}
    </div>
  );
}

interface MissesProps {
  preview: Preview;
  fields: Field[];
  /** Left out while the preview is of an earlier draft. */
  onFix: ((fix: Fix) => void) | undefined;
}

export function Misses({ preview: { misses }, fields, onFix }: MissesProps): ReactNode {
  if (misses.length === 0) return null;
  const list = (label: string, groups: Preview['misses']): ReactNode => (
    <ul aria-label={label} className="flex flex-col gap-2.5">
      {groups.map(({ queries, reasons, fix }) => (
        <li key={JSON.stringify(reasons)} className="flex flex-col gap-0.5">
          <div className="flex items-center justify-between gap-3">
            <span className="whitespace-nowrap tabular-nums">{formatCount(queries, 'query', 'queries')}</span>
            {fix && (
              <Button size="sm" icon={Plus} className="min-w-0 shrink" disabled={!onFix} onClick={() => onFix?.(fix)}>
                <span className="truncate">{describeFix(fix, fields)}</span>
              </Button>
            )}
          </div>
          <Reasons reasons={reasons} fields={fields} />
        </li>
      ))}
    </ul>
  );
  const rest = misses.slice(MISSES_IN_SIGHT);
  return (
    <div className="flex flex-col gap-2 px-4 py-3">
      <h3 className="text-xs font-medium">Past queries that still miss</h3>
      {list('Past queries that still miss', misses.slice(0, MISSES_IN_SIGHT))}
      {rest.length > 0 && (
        <Disclosure label={formatCount(rest.length, 'rarer cause')}>{list('Rarer misses', rest)}</Disclosure>
      )}
    </div>
  );
}

function describeFix({ time, dimensions, measures }: Fix, fields: Field[]): string {
  const added = [...dimensions, ...measures].map((name) => labelOf(name, fields));
  return `Add ${[...(time ? [`${labelOf(time.field, fields)} by ${time.grain}`] : []), ...added].join(', ')}`;
}
