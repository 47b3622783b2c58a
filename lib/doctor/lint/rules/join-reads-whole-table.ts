import { sumBy } from '@/lib/core/collections';
import { counted } from '@/lib/core/words';
import { knownTable } from '@/lib/doctor/prefilter/known-table';
import { prefilterJoins } from '@/lib/doctor/prefilter/rewrite';
import type { JoinVerdict, TextEdit } from '@/lib/doctor/prefilter/types';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import type { Remark, Rule } from '../rule';
import type { Subject } from '../subject';

/** Below this, building the join's hash table takes a few milliseconds. */
const SMALL_ROWS = 100_000;

const OTHER_WAYS = 'Look the rows up in a dictionary or a Join table instead, or make the view refreshable.';

export const joinReadsWholeTableRule: Rule = {
  code: 'join-reads-whole-table',
  check: (subject) => {
    const { view, schema } = subject;
    if (view.kind !== 'incremental' || !view.reads.tables.some(({ role }) => role === 'join')) return [];
    const tableOf = (ref: TableRef): ReturnType<typeof knownTable> | null => {
      const table = schema.table(ref);
      return table && knownTable(table);
    };
    const { joins, edits } = prefilterJoins(view.text, view.query, {
      defaultDatabase: view.defaultDatabase,
      tableOf,
      viewOf: (ref) => schema.view(ref)?.create ?? null,
    });
    return joins
      .filter(({ status }) => status === 'unfiltered' || status === 'unsafe')
      .map((join) => remarkOn(join, edits));
  },
  observe: (subject, { evidence }, checked) =>
    checked.map((remark) => {
      const sizes = tablesAt(remark, subject).map(
        (table) => evidence.snapshot.tables.get(tableId(table))?.rows ?? null,
      );
      const isSmall = sizes.length > 0 && !sizes.includes(null) && sumBy(sizes, (rows) => rows ?? 0) < SMALL_ROWS;
      const message = `${remark.message} It has under ${counted(SMALL_ROWS, 'row')}, so this costs little so far.`;
      return isSmall ? { ...remark, severity: 'info', message } : remark;
    }),
};

function remarkOn({ name, span, reason, time }: JoinVerdict, edits: readonly TextEdit[]): Remark {
  const message = `Each insert reads all of ${name} to join it with the few rows inserted. Inserts get slower and need more memory as it grows, until they stall or fail.`;
  const edit = edits.find((each) => each.span === span);
  if (!edit) {
    return { severity: 'info', message, span, about: name, fix: `It cannot be pre-filtered. ${reason} ${OTHER_WAYS}` };
  }
  const bound = time ? ' Both can add a time bound.' : '';
  const fix = `Keep only the keys of the inserted block, from the view's Joins tab or with lint --fix.${bound} In its place, join:\n${edit.text}`;
  return { severity: 'warning', message, span, about: name, fix };
}

/** Those named within the joined table's text, and for a CTE every joined one. */
function tablesAt({ span }: Remark, { view }: Subject): TableRef[] {
  const joined = view.reads.tables.filter(({ role }) => role === 'join');
  const within = joined.filter((read) => span && read.span.start >= span.start && read.span.end <= span.end);
  return (within.length > 0 ? within : joined).map(({ table }) => table);
}
