import type { ReactNode } from 'react';
import { FieldOptions } from '@/components/charts/edit/field-picker';
import { ListEditor } from '@/components/charts/edit/list-editor';
import { outputsOf } from '@/components/charts/edit/query-draft';
import { Select } from '@/components/ui/input';
import type { Query } from '@/lib/datasets/query-schema';
import type { Field } from '@/lib/datasets/schema';

type Key = Query['orderBy'][number];

interface OrderEditorProps {
  query: Query;
  fields: Field[];
  onChange: (orderBy: Key[]) => void;
}

export function OrderEditor({ query, fields, onChange }: OrderEditorProps): ReactNode {
  const outputs = outputsOf(query);
  const isFree = (name: string): boolean => !query.orderBy.some(({ field }) => field === name);
  const sortable = fields.filter(({ name, role }) => role === 'measure' || outputs.includes(name));
  const field = [...query.measures, ...outputs, ...sortable.map(({ name }) => name)].find(isFree);
  return (
    <ListEditor<Key>
      label="Order"
      noun="Sort key"
      value={query.orderBy}
      onChange={onChange}
      next={
        field
          ? { field, direction: outputs.includes(field) && !query.measures.includes(field) ? 'asc' : 'desc' }
          : 'Every field is a sort key already.'
      }
    >
      {(key, change) => ({
        controls: (
          <>
            <Select
              aria-label="Sort by"
              value={key.field}
              onChange={({ target }) => change({ ...key, field: target.value })}
            >
              <FieldOptions
                fields={sortable.filter(({ name }) => name === key.field || isFree(name))}
                chosen={key.field}
              />
            </Select>
            <Select
              aria-label="Direction"
              value={key.direction}
              onChange={({ target }) => change({ ...key, direction: target.value === 'asc' ? 'asc' : 'desc' })}
            >
              <option value="asc">Ascending</option>
              <option value="desc">Descending</option>
            </Select>
          </>
        ),
      })}
    </ListEditor>
  );
}
