'use client';

import { useState, type ReactNode } from 'react';
import { formatNumber } from '@/components/format/numbers';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import type { Column, Row } from '@/lib/datasets/query-schema';
import { formatGroup, formatMeasure, type Precision } from '../prepare/values';

const PAGE_ROWS = 200;

interface RowsTableProps {
  label: string;
  columns: Column[];
  rows: Row[];
  precision: Precision;
  className?: string;
}

export function RowsTable({ label, columns, rows, precision, className }: RowsTableProps): ReactNode {
  const [shown, setShown] = useState(PAGE_ROWS);
  return (
    <div className={cn('flex min-h-0 flex-col', className)}>
      <Table label={label} frameClassName="min-h-0 flex-1">
        <thead>
          <tr>
            {columns.map((column) => (
              <Th key={column.name} numeric={column.role === 'measure'}>
                {column.label}
                {column.approximate && ' (approximate)'}
              </Th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row, index) => (
            <Tr key={index}>
              {columns.map((column) => {
                const value = row[column.name];
                const isMeasure = column.role === 'measure';
                return (
                  <Td
                    key={column.name}
                    numeric={isMeasure}
                    className={cn(
                      'py-0.75',
                      column.grain && 'whitespace-nowrap',
                      (value == null || value === '') && 'text-muted',
                    )}
                  >
                    {isMeasure ? formatMeasure(value, column, precision) : formatGroup(value, column)}
                  </Td>
                );
              })}
            </Tr>
          ))}
        </tbody>
      </Table>
      {rows.length > shown && (
        <div className="flex items-center justify-between border-t px-4 py-1 text-xs text-muted">
          Showing {formatNumber(shown)} of {formatNumber(rows.length)} rows
          <Button variant="ghost" size="sm" onClick={() => setShown(shown * 2)}>
            Show more
          </Button>
        </div>
      )}
    </div>
  );
}
