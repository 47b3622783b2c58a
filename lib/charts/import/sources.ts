import type { NodeFacts } from '@/lib/datasets/relation';
import type { Dataset } from '@/lib/datasets/schema';
import { namer } from '@/lib/datasets/names';
import { expandAliases } from '@/lib/sql/aliases';
import { asCall, bareCall } from '@/lib/sql/as-call';
import type { Cte, Expression, Identifier, Join, Query, Select, TableExpression } from '@/lib/sql/ast';
import { identifier, selectAll } from '@/lib/sql/build';
import { conjuncts, withoutAlias } from '@/lib/sql/expressions';
import { printExpression, printSelect } from '@/lib/sql/print';
import { tableId } from '@/lib/sql/table-ref';
import { columnsOf, mapColumns, someNode } from '@/lib/sql/walk';
import type { Findings } from './findings';
import { IN_A_SUBQUERY } from './statement';

/** One item of FROM, as a dataset's node. */
export interface Source {
  node: Dataset['source'];
  written: TableExpression;
  join: Join | null;
  /** The ways in which a column can be qualified by it. */
  prefixes: string[][];
}

export interface KnownSource extends Source {
  facts: NodeFacts;
}

export function readSources(select: Select, findings: Findings): Source[] {
  if (!select.from) {
    findings.problem('no-table', select.span, 'A chart reads a table. Add FROM.');
    return [];
  }
  const joins = select.joins.flatMap((join) => {
    if (join.kind === 'join') return isExpressible(join, findings) ? join : [];
    findings.problem('join', join.span, `A dataset has no ARRAY JOIN. ${IN_A_SUBQUERY}`);
    return [];
  });
  const items = [{ written: select.from, join: null }, ...joins.map((join) => ({ written: join.table, join }))];
  const name = namer(items.flatMap(({ written }) => written.alias ?? []));
  return items.map(({ written, join }) => {
    if (written.sample) findings.problem('sample', written.span, 'A chart reads every row. Remove SAMPLE.');
    const table = written.kind === 'table' ? written : null;
    const alias = written.alias ?? name(table?.name ?? 'source');
    const prefixes = [[alias], ...(table ? [[table.database ?? '', table.name], [table.name]] : [])];
    return { node: { alias, ...bodyOf(written, select) }, written, join, prefixes };
  });
}

function isExpressible({ type, strictness, natural, span }: Join, findings: Findings): boolean {
  if ((type === 'LEFT' || type === 'INNER') && (strictness ?? 'ALL') === 'ALL' && !natural) return true;
  const kind = [natural ? 'NATURAL' : null, strictness, type === 'COMMA' ? 'CROSS' : type].filter(Boolean).join(' ');
  findings.problem('join', span, `A dataset has plain LEFT and INNER joins, and no ${kind} JOIN. ${IN_A_SUBQUERY}`);
  return false;
}

function bodyOf(written: TableExpression, select: Select): Pick<Dataset['source'], 'table' | 'sql'> {
  if (written.kind === 'table' && written.database !== null) {
    return { table: tableId({ database: written.database, name: written.name }) };
  }
  const index = select.with.findIndex(
    (item) => written.kind === 'table' && item.kind === 'cte' && item.name === written.name,
  );
  const cte = select.with[index];
  const named = cte?.kind === 'cte' ? cte : written.kind === 'derivedTable' ? written : null;
  if (!named || named.columnNames.length > 0) {
    return {
      sql: pretty(standalone(selectAll({ ...written, alias: named === written ? 'source' : null }), select.with)),
    };
  }
  return { sql: pretty(standalone(named.query, cte ? select.with.slice(0, index) : select.with)) };
}

/** For a table that is read with FINAL although its engine does not call for it. */
export function asSqlSource(source: Source): Source {
  const sql = pretty(selectAll({ ...source.written, alias: null }));
  return { ...source, node: { alias: source.node.alias, sql } };
}

function pretty(query: Query): string {
  return printSelect(query, { pretty: true });
}

/** A subquery with those items of the enclosing WITH that it needs. */
function standalone(query: Query, scope: readonly (Cte | Expression)[]): Query {
  const needed: (Cte | Expression)[] = [];
  for (const item of [...scope].reverse()) {
    const name = item.kind === 'cte' || item.kind === 'alias' ? item.name : null;
    const isMentioned = [query, ...needed].some((root) =>
      someNode(root, (node) =>
        node.kind === 'table'
          ? node.database === null && node.name === name
          : node.kind === 'identifier' && node.parts[0] === name,
      ),
    );
    if (isMentioned) needed.unshift(item);
  }
  if (needed.length === 0) return query;
  const modifiers = { alias: null, final: false, sample: null, columnNames: [], span: query.span };
  return { ...selectAll({ kind: 'derivedTable', query, ...modifiers }), with: needed };
}

export type Qualifier = (expression: Expression, aliases?: 'expanded') => Expression;

/** Writes out the SELECT's aliases, and puts its node's alias before each column. Spans are kept. */
export function qualifier(select: Select, sources: readonly KnownSource[], findings: Findings): Qualifier {
  const qualify = (column: Identifier): Expression => {
    const found = findColumn(column.parts, sources);
    if (found) return { ...found, span: column.span };
    const keyword = bareCall(column);
    if (!keyword)
      findings.problem(
        'unknown-column',
        column.span,
        `There is no column ${printExpression(column)} in what the SELECT reads.`,
      );
    return keyword ?? column;
  };
  return (expression, aliases) => mapColumns(aliases ? expression : expandAliases(expression, select), qualify);
}

/** An unqualified name is the leftmost table's, as on the server. */
function findColumn(parts: readonly string[], sources: readonly KnownSource[]): Identifier | null {
  const under = ({ node, facts }: KnownSource, prefix: readonly string[]): Identifier[] => {
    const path = parts.slice(prefix.length);
    const isColumn = path.some((_, index) => facts.columns.includes(path.slice(0, index + 1).join('.')));
    return isColumn && prefix.every((part, index) => part === parts[index]) ? [identifier(node.alias, ...path)] : [];
  };
  const readings = [
    ...sources.flatMap((source) => under(source, [source.node.alias])),
    ...sources.flatMap((source) => source.prefixes.flatMap((prefix) => under(source, prefix))),
    ...sources.flatMap((source) => under(source, [])),
  ];
  return readings[0] ?? null;
}

export function readJoins(sources: readonly KnownSource[], qualify: Qualifier, findings: Findings): Dataset['joins'] {
  return sources.flatMap((source, index) => {
    const { join, node } = source;
    if (!join) return [];
    const using = (join.using ?? []).flatMap((key): Expression[][] => {
      const parts = key.kind === 'identifier' ? key.parts : [];
      const pair = [findColumn(parts, sources.slice(0, index)), findColumn(parts, [source])];
      if (pair.every((side) => side !== null)) return [pair];
      findings.problem('join', key.span, 'USING takes columns that both sides have. Write the condition with ON.');
      return [];
    });
    const on = conjuncts(join.on && qualify(join.on)).flatMap((condition): (readonly Expression[])[] => {
      const equality = asCall(withoutAlias(condition));
      const owners = equality?.args.map((side) => columnsOf(side).map(({ parts }) => parts[0] === node.alias)) ?? [];
      const own = owners.findIndex((owner) => owner.length > 0 && owner.every(Boolean));
      if (equality?.name === 'equals' && own >= 0 && !owners[1 - own]?.some(Boolean)) {
        return [own === 1 ? equality.args : [...equality.args].reverse()];
      }
      findings.problem('join', condition.span, `A dataset joins only on equal keys. ${IN_A_SUBQUERY}`);
      return [];
    });
    const pairs = [...using, ...on].map((pair) => pair.map(printExpression) as [string, string]);
    return [{ ...node, type: join.type === 'LEFT' ? 'left' : 'inner', on: pairs }];
  });
}
