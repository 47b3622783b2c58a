import type { Column, Row } from '@/lib/datasets/query-schema';

function column(name: string, rest: Partial<Column>): Column {
  return {
    name,
    label: name,
    role: 'dimension',
    kind: 'string',
    type: '',
    format: null,
    unit: null,
    approximate: false,
    grain: null,
    ...rest,
  };
}

export const bucket = (grain: Column['grain']): Column => column('at', { role: 'bucket', kind: 'time', grain });
export const dimension = (name: string, kind: Column['kind'] = 'string'): Column => column(name, { kind });
export const measure = (name: string, rest: Partial<Column> = {}): Column =>
  column(name, { role: 'measure', kind: 'number', ...rest });

/** The part of an answer that is drawn, with each row given in the order of the columns. */
export function answer(columns: Column[], rows: Row[string][][]): { columns: Column[]; rows: Row[] } {
  return { columns, rows: rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i] ?? null]))) };
}
