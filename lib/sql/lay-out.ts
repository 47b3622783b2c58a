import { parseStatement } from './parse';
import { printSelect } from './print';

/** For reading: the server stores a view's definition as one line. One that cannot be parsed stays so. */
export function laidOut(definition: string): string {
  const parsed = parseStatement(definition);
  if (!parsed.ok || parsed.value.kind === 'createTable') return definition;
  const statement = parsed.value;
  const select = printSelect(statement.query, { pretty: true });
  if (statement.kind === 'selectStatement') return select;
  const { refresh, columns, storage, query } = statement;
  const clauses = [refresh, ...columns, storage].flatMap((clause) => clause?.span.start ?? []).sort((a, b) => a - b);
  const indent = (start: number): string => (columns.some(({ span }) => span.start === start) ? '  ' : '');
  const lines = [0, ...clauses].map(
    (start, i) => indent(start) + definition.slice(start, clauses[i] ?? query.span.start).trim(),
  );
  // What stands around the query may be its parentheses.
  return [...lines, select + definition.slice(query.span.end)].join('\n');
}
