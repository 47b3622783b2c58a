import type { ReactNode } from 'react';
import { formatCount } from '@/components/format/numbers';
import { Card } from '@/components/ui/card';
import type { Answer } from '@/lib/rollups/schema';
import { RowsTable } from './draw/rows-table';

const TITLE = 'Exact numbers';

interface ExactNumbersProps {
  answer: Answer;
  className?: string;
  tableClassName: string;
}

export function ExactNumbers({ answer: { columns, rows }, className, tableClassName }: ExactNumbersProps): ReactNode {
  return (
    <Card flush title={TITLE} description={formatCount(rows.length, 'row')} className={className}>
      <RowsTable label={TITLE} columns={columns} rows={rows} precision="exact" className={tableClassName} />
    </Card>
  );
}
