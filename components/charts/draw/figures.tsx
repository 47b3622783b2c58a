import { ArrowDownRight, ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatNumber } from '@/components/format/numbers';
import { looksBack } from '@/lib/datasets/query-schema';
import type { Answer } from '@/lib/rollups/schema';
import { deltaOf, type Delta } from '../prepare/delta';
import { formatGroups, formatMeasure, splitColumns } from '../prepare/values';
import { Notes } from './notes';

export function Figures({ answer: { columns, rows } }: { answer: Answer }): ReactNode {
  const { groups, measures } = splitColumns(columns);
  const figures = measures.filter(({ calculation }) => !calculation || !looksBack(calculation));
  const [row = {}] = rows;
  const group = formatGroups(row, groups);
  return (
    <>
      <dl className="flex flex-wrap gap-x-8 gap-y-2">
        {figures.map((measure) => (
          <div key={measure.name} className="min-w-0">
            <dt className={figures.length > 1 ? 'text-xs text-muted' : 'sr-only'}>{measure.label}</dt>
            <dd
              title={formatMeasure(row[measure.name], measure, 'exact')}
              className="text-2xl font-semibold tracking-tight wrap-anywhere tabular-nums"
            >
              {measure.approximate && '≈ '}
              {formatMeasure(row[measure.name], measure, 'rounded')}
            </dd>
            <Movement delta={deltaOf(row, measure, columns)} />
          </div>
        ))}
      </dl>
      {group && (
        <Notes notes={[rows.length > 1 ? `${group}, the first of ${formatNumber(rows.length)} rows.` : group]} />
      )}
    </>
  );
}

/** Not coloured, since a rise is good for sales and bad for delays. */
function Movement({ delta }: { delta: Delta | null }): ReactNode {
  if (!delta) return null;
  const Arrow = delta.sign === 1 ? ArrowUpRight : ArrowDownRight;
  return (
    <dd className="flex items-center gap-1 text-xs text-muted tabular-nums">
      {Boolean(delta.sign) && <Arrow aria-hidden className="size-3.5 shrink-0 text-fg" />}
      {delta.text}
    </dd>
  );
}
