import { z } from 'zod';
import { tableId } from '@/lib/sql/table-ref';
import type { PartitionVersion } from '../async-view';
import { splitName } from './table-names';

// ByteHouse's format: one JSON document, with `partition-<SQL literal>, versoin-<digits>` (sic) listed by table.

const ENTRY = /^partition-(.*), vers(?:oin|ion)-(\d+)$/s;

const byTable = z.record(z.string(), z.unknown());
// Another key could hold a difference, and the view would pass for fresh.
const diffSchema = z.strictObject({ add_partitions: byTable, drop_partitions: byTable });
const listSchema = z.object({ version_partitions: byTable });

/** No manual shows a diff that is not empty, so a side whose entries cannot be read is null, and still a difference. */
export function readJsonDiff(text: string): Record<'added' | 'dropped', PartitionVersion[] | null> | null {
  const diff = diffSchema.safeParse(parseJson(text)).data;
  const side = (tables: Record<string, unknown>): PartitionVersion[] | null => {
    const entries = entriesOf(tables);
    return entries?.length === 0 && Object.keys(tables).length > 0 ? null : entries;
  };
  return diff ? { added: side(diff.add_partitions), dropped: side(diff.drop_partitions) } : null;
}

export function readJsonList(text: string): PartitionVersion[] | null {
  const list = listSchema.safeParse(parseJson(text)).data;
  return list ? entriesOf(list.version_partitions) : null;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

function entriesOf(tables: Record<string, unknown>): PartitionVersion[] | null {
  const entries: PartitionVersion[] = [];
  for (const [name, items] of Object.entries(tables)) {
    const ref = splitName(name);
    if (!ref || !Array.isArray(items)) return null;
    for (const item of items) {
      const [, partition, version] = (typeof item === 'string' ? ENTRY.exec(item) : null) ?? [];
      if (partition === undefined || version === undefined) return null;
      entries.push({ table: tableId(ref), partition, version });
    }
  }
  return entries;
}
