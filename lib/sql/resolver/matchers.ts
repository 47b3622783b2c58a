import type { Asterisk, ColumnsMatcher, Expression, Transformer } from '../ast';
import { identifier } from '../build';
import { qualifierLength, type Relation, type RelationColumn, type Sources } from './relation';

export type Columns = Pick<Relation, 'columns' | 'open'>;

const UNKNOWN: Columns = { columns: [], open: true };

/** The columns that `*` or COLUMNS() stands for. Patterns are RE2's, so they are not evaluated. */
export function expandMatcher(
  node: Asterisk | ColumnsMatcher,
  relations: readonly Relation[],
  usingKeys: readonly string[],
  sourcesOf: (expression: Expression) => Sources,
): Columns {
  const matched =
    node.kind === 'asterisk' ? everyColumn(node.qualifier, relations, usingKeys) : listed(node.selectors, sourcesOf);
  return node.transformers.reduce((columns, transformer) => transformed(columns, transformer, sourcesOf), matched);
}

function everyColumn(qualifier: readonly string[], all: readonly Relation[], usingKeys: readonly string[]): Columns {
  const relations = all.filter(
    (relation) => qualifier.length === 0 || qualifierLength(relation, [...qualifier, '*']) === qualifier.length,
  );
  // `tuple_column.*`
  if (relations.length === 0) return UNKNOWN;
  const columns: RelationColumn[] = [];
  for (const { qualifiers, columns: offered } of relations) {
    const earlier = new Set(columns.map(({ name }) => name));
    for (const column of offered) {
      if (earlier.has(column.name) && usingKeys.includes(column.name)) continue;
      const qualified = [...(qualifiers[0] ?? []), column.name];
      const parts = earlier.has(column.name) ? qualified : [column.name];
      const otherNames = [...column.otherNames, column.name, ...(all.length > 1 ? [qualified.join('.')] : [])];
      columns.push({ name: parts.join('.'), otherNames, expression: identifier(...parts), sources: column.sources });
    }
  }
  return { columns, open: relations.some(({ open }) => open) };
}

function listed(selectors: readonly Expression[], sourcesOf: (expression: Expression) => Sources): Columns {
  const names = selectors.filter((selector) => selector.kind === 'identifier');
  if (names.length < selectors.length) return UNKNOWN;
  const columns = names.map((expression) => ({
    name: expression.parts.join('.'),
    otherNames: expression.parts.slice(-1),
    expression,
    sources: sourcesOf(expression),
  }));
  return { columns, open: false };
}

function transformed(
  { columns, open }: Columns,
  { operator, items }: Transformer,
  sourcesOf: (expression: Expression) => Sources,
): Columns {
  if (operator === 'APPLY' || items.some(({ kind }) => kind === 'string')) return UNKNOWN;
  if (operator === 'EXCEPT') {
    const dropped = items.flatMap((item) => (item.kind === 'identifier' ? [item.parts.join('.')] : []));
    return { columns: columns.filter(({ name }) => !dropped.includes(name)), open };
  }
  const replace = (column: RelationColumn): RelationColumn => {
    const item = items.find((candidate) => candidate.kind === 'alias' && candidate.name === column.name);
    return item?.kind === 'alias' ? { ...column, expression: item, sources: sourcesOf(item.expression) } : column;
  };
  return { columns: columns.map(replace), open };
}
