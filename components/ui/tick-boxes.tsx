'use client';

import { useState } from 'react';
import { Checkbox } from './checkbox';
import type { Column } from './virtual-table';

/** A column that selects rows. A row that leaves the list leaves the selection. */
export function useTickBoxes<Row>(
  rows: readonly Row[],
  keyOf: (row: Row) => string,
  nameOf: (row: Row) => string,
): { column: Column<Row>; selected: Row[] } {
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const selected = rows.filter((row) => ticked.has(keyOf(row)));
  const column: Column<Row> = {
    key: 'select',
    header: 'Select',
    className: 'w-12',
    control: (
      <Checkbox
        aria-label="Select all"
        checked={selected.length > 0 && (selected.length === rows.length || 'indeterminate')}
        onCheckedChange={() => setTicked(new Set(selected.length > 0 ? [] : rows.map(keyOf)))}
      />
    ),
    cell: (row) => {
      const key = keyOf(row);
      return (
        <Checkbox
          aria-label={`Select ${nameOf(row)}`}
          checked={ticked.has(key)}
          onCheckedChange={(checked) =>
            setTicked(new Set(checked ? [...ticked, key] : [...ticked].filter((each) => each !== key)))
          }
        />
      );
    },
  };
  return { column, selected };
}
