import { groupBy } from '@/lib/core/collections';
import type { CreateView } from '@/lib/sql/ddl-ast';
import { parseCreateView } from '@/lib/sql/parse';
import { tableId, type TableRef } from '@/lib/sql/table-ref';
import { display, literal, sql } from '@/lib/sql/template';
import { withBoundNotes } from '../prefilter/bound-note';
import { knownTable } from '../prefilter/known-table';
import { applyEdits, prefilterJoins } from '../prefilter/rewrite';
import type { JoinSummary, TimeBound } from '../prefilter/schema';
import type { JoinCatalog, KnownTable } from '../prefilter/types';
import { viewsOf, type CommentPlace, type FileSchema, type FileView } from './file-schema';
import { positionIn, type SourceFile } from './source-file';
import { asWritten, originOf, parseTraced, textOf, type Origin } from './traced';

const JOIN_FINDING = 'join-reads-whole-table';

export interface JoinOutcome {
  view: string;
  join: string;
  file: string;
  line: number;
  rewritten: boolean;
  /** Why it needed the filter, with any caveat, or why it is left as it is. */
  reason: string;
}

export interface FixPlan {
  changes: { file: SourceFile; text: string }[];
  joins: JoinOutcome[];
}

type FileEdit = Origin & { text: string };

/** The files' new texts, with each joined table of an incremental view pre-filtered. Writes nothing. */
export function planJoinFixes(schemas: readonly FileSchema[], bound: TimeBound | null): FixPlan {
  const edits: FileEdit[] = [];
  const joins: JoinOutcome[] = [];
  for (const schema of schemas) {
    for (const view of viewsOf(schema)) {
      const fix = fixView(view, schema, bound);
      edits.push(...fix.edits);
      joins.push(...fix.joins);
    }
  }
  const changes = [...groupBy(edits, ({ file }) => file)].map(([file, own]) => {
    const lineEnd = /\r\n|\r|\n/.exec(file.text)?.[0] ?? '\n';
    const inOrder = own
      .toSorted((a, b) => a.start - b.start || a.end - b.end)
      .map(({ start, end, text }) => ({ span: { start, end }, text: text.replace(/\r?\n/g, lineEnd) }));
    return { file, text: applyEdits(file.text, inOrder) };
  });
  return { changes, joins };
}

function fixView(
  view: FileView,
  schema: FileSchema,
  bound: TimeBound | null,
): { edits: FileEdit[]; joins: JoinOutcome[] } {
  const { statement, defaultDatabase } = view;
  const { materialized, refresh, query } = parseTraced(statement, parseCreateView);
  if (!materialized || refresh || view.dismissals.some(({ code }) => code === JOIN_FINDING))
    return { edits: [], joins: [] };

  const suits = ({ time }: JoinSummary): boolean => (time?.numeric ?? bound?.unit === null) === (bound?.unit === null);
  const catalog: JoinCatalog = {
    defaultDatabase,
    tableOf: (ref) => tableIn(schema, ref),
    viewOf: (ref) => viewIn(schema, ref),
  };
  const rewrite = prefilterJoins(textOf(statement), query, catalog, (join) => (suits(join) ? bound : null));
  const edits = rewrite.edits.map(({ span, text }) => ({
    ...originOf(statement, span),
    text: asWritten(text, statement),
  }));
  const elsewhere = edits.find(({ file }) => file !== view.file);
  const refusal =
    view.fixRefusal ?? (elsewhere ? `It has a join in ${elsewhere.file.path}, which others may read too.` : null);

  const joins = rewrite.joins.flatMap((join): JoinOutcome[] => {
    const { file, start } = originOf(statement, join.span);
    const outcome = { view: tableId(view.ref), join: join.name, file: file.path, line: positionIn(file, start).line };
    const isEdited = rewrite.edits.some(({ span }) => span.start === join.span.start);
    const misfit = `It has no time bound: its time is ${bound?.unit ? 'a number, so give one without a unit' : 'a date, so give a unit'}.`;
    return [
      ...(isEdited ? [{ ...outcome, rewritten: refusal === null, reason: refusal ?? join.reason }] : []),
      ...(join.status === 'unsafe' ? [{ ...outcome, rewritten: false, reason: join.reason }] : []),
      ...(bound && join.time && !suits(join) ? [{ ...outcome, rewritten: false, reason: misfit }] : []),
    ];
  });
  if (refusal !== null || edits.length === 0) return { edits: [], joins };
  return { edits: [...edits, ...(bound ? commentEdits(view.comment, rewrite.notes) : [])], joins };
}

function tableIn({ objects }: FileSchema, ref: TableRef): KnownTable | null {
  const table = objects.get(tableId(ref));
  if (table?.kind !== 'table') return null;
  return knownTable({ ...table.definition, engine: table.definition.storage?.engine ?? null });
}

function viewIn({ objects }: FileSchema, ref: TableRef): CreateView | null {
  const view = objects.get(tableId(ref));
  return view?.kind === 'view' ? parseTraced(view.statement, parseCreateView) : null;
}

function commentEdits({ form, text, at }: CommentPlace, notes: readonly string[]): FileEdit[] {
  const comment = withBoundNotes(text, notes);
  if (notes.length === 0 || comment === text) return [];
  switch (form) {
    case 'literal':
      return [{ ...at, text: display(literal(comment)) }];
    case 'alter':
      return [{ ...at, text: display(sql`MODIFY COMMENT ${literal(comment)}, `) }];
    case 'create': {
      // Without parentheses, an older server can take COMMENT for an alias.
      const isEnclosed = at.file.text[at.start] === '(' && at.file.text[at.end - 1] === ')';
      return [
        { ...at, end: at.start, text: isEnclosed ? '' : '(' },
        { ...at, start: at.end, text: `${isEnclosed ? '' : ')'}\n${display(sql`COMMENT ${literal(comment)}`)}` },
      ];
    }
    case 'description':
      return [{ ...at, text: comment }];
    case 'pipe':
      return [{ ...at, text: `DESCRIPTION >\n    ${comment}\n\n` }];
  }
}
