import { unique } from '@/lib/core/collections';
import type { Definition } from '@/lib/engines/snapshot';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import type { Reads } from '@/lib/sql/tables';
import { analyse, targetOf } from './analyse-definition';
import type { Link, SourceRole } from './view';

export interface TracedSource {
  ref: TableRef;
  /** The table that holds its rows. */
  holder: TableRef;
  role: SourceRole;
  via: string | null;
  derived: boolean;
}

export interface Trace {
  sources: TracedSource[];
  /** The plain views and dictionaries on the way. */
  passages: TableRef[];
  externals: string[];
  links: Link[];
  /** What the first FROM names. */
  leading: TableRef | null;
  unreadable: string | null;
}

const ROLE_RANK: Record<SourceRole, number> = { trigger: 0, read: 1, lookup: 2 };

/** Follows a view's reads through plain views and dictionaries, down to tables. `role` is that of its leading table. */
export function traceSources(
  viewId: string,
  reads: Reads,
  role: 'trigger' | 'read',
  definitions: ReadonlyMap<string, Definition>,
): Trace {
  const sources = new Map<string, TracedSource>();
  const links = new Map<string, Link>();
  const passages = new Map<string, TableRef>();
  const entered = new Set<string>();
  const externals: string[] = [];
  let unreadable: string | null = null;

  function keepStrongest<T extends { role: SourceRole }>(all: Map<string, T>, key: string, item: T): void {
    const known = all.get(key);
    if (!known || ROLE_RANK[item.role] < ROLE_RANK[known.role]) all.set(key, item);
  }

  function link(from: string, to: string, role: SourceRole): void {
    keepStrongest(links, JSON.stringify([from, to]), { from, to, role });
  }

  function visitReads(reader: string, { tables, functions }: Reads, role: SourceRole, via: string | null): void {
    // Only the first branch of a UNION fires an incremental view.
    const leading = tables.find((read) => read.role === 'from');
    for (const read of tables) {
      const leads = role === 'trigger' ? read === leading : read.role === 'from';
      visitTable(reader, read.table, leads ? role : 'lookup', via);
    }
    for (const read of functions.filter(({ kind }) => kind !== 'generator')) {
      externals.push(`${read.name}()`);
      link(`${read.name}()`, reader, read.role === 'from' ? role : 'lookup');
    }
  }

  function visitTable(reader: string, ref: TableRef, role: SourceRole, via: string | null): void {
    const id = tableId(ref);
    const definition = definitions.get(id);
    link(id, reader, role);
    if (definition?.type !== 'plainView') {
      const holder = (definition?.type === 'materializedView' ? targetOf(definition) : null) ?? ref;
      const derived = definition?.type === 'dictionary' && definition.loadsFrom.length > 0;
      keepStrongest(sources, id, { ref, holder, role, via, derived });
      if (!derived) return;
    }
    // Plain views can be redefined into a cycle.
    if (entered.has(role + id)) return;
    entered.add(role + id);
    passages.set(id, ref);
    if (definition.type === 'dictionary') {
      for (const table of definition.loadsFrom) visitTable(id, table, 'lookup', via ?? id);
      return;
    }
    const analysis = analyse(definition);
    if (analysis.ok) visitReads(id, analysis.reads, role, via ?? id);
    else unreadable ??= `The definition of ${id}, which it reads, could not be analysed: ${analysis.problem}`;
  }

  visitReads(viewId, reads, role, null);
  return {
    sources: [...sources.values()],
    passages: [...passages.values()],
    externals: unique(externals),
    links: [...links.values()],
    leading: reads.tables.find((read) => read.role === 'from')?.table ?? null,
    unreadable,
  };
}
