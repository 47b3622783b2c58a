import type { Node, Select, Setting, Span } from '@/lib/sql/ast';
import { parseStatement } from '@/lib/sql/parse';
import { qualifyTables } from '@/lib/sql/tables';
import { tokenize } from '@/lib/sql/tokenize';
import { validateSelect } from '@/lib/sql/validate';
import { isQuery, walk } from '@/lib/sql/walk';
import type { Findings } from './findings';
import { expandMacros, nameVariables } from './macros';

export interface Statement {
  select: Select;
  /** Whether it asks for NULLs from outer joins, as a dataset does. */
  joinsUseNulls: boolean;
}

/** These tune or label a query, and leave its rows as they are. */
const HARMLESS_SETTING =
  /^(max_(threads|memory_usage|execution_time|block_size|bytes_before_external_\w+)|use_query_cache|query_cache_\w+|log_\w+|priority|workload|optimize_\w+|join_algorithm|use_skip_indexes|output_format_\w+)$/;

export const IN_A_SUBQUERY = 'Move it into a subquery in FROM, which becomes the SQL of the dataset.';

/** The one SELECT of a text, with its macros expanded and its tables qualified. Null if it cannot be read that far. */
export function readStatement(text: string, database: string, findings: Findings): Statement | null {
  nameVariables(text, findings);
  if (findings.failed()) return null;
  const validated = validateSelect(text);
  const parsed = parseStatement(text);
  const statement = parsed.ok && parsed.value.kind === 'selectStatement' ? parsed.value : null;
  const settings = statement
    ? [...(statement.query.kind === 'select' ? statement.query.settings : []), ...statement.settings]
    : [];
  for (const { code, span, message } of validated.ok ? [] : validated.diagnostics) {
    const isOwnSetting = code === 'settings' && settings.some((setting) => setting.span.start === span.start);
    const isFormat = code === 'output-clause' && statement?.outfile === null;
    if (!isOwnSetting && !isFormat) findings.problem(code, span, `${message}.`);
  }
  if (!statement) return null;

  const select = qualifyTables(expandMacros(statement.query, findings), database);
  if (select.kind === 'setOperation') {
    const message = `A chart is one SELECT. Import each side of the ${select.operator} alone, or aggregate over a subquery in FROM that holds both.`;
    findings.problem(
      'set-operation',
      keywordIn(text, select.operator, select.operands[0]?.span.end, select.span),
      message,
    );
    return null;
  }
  nameClauses(text, select, findings);
  return { select, joinsUseNulls: readSettings(settings, findings) };
}

function keywordIn(text: string, keyword: string, from: number | undefined, whole: Span): Span {
  const isIt = ({ kind, value, start }: { kind: string; value: string; start: number }): boolean =>
    kind === 'word' && value === keyword && start >= (from ?? whole.start);
  return tokenize(text).find(isIt) ?? whole;
}

function readSettings(settings: readonly Setting[], findings: Findings): boolean {
  let joinsUseNulls = false;
  for (const { name, value, span } of settings) {
    if (name === 'join_use_nulls') {
      joinsUseNulls = value.kind === 'boolean' ? value.value : value.kind === 'number' && value.text === '1';
    } else if (HARMLESS_SETTING.test(name)) {
      findings.note('setting', span, `The setting ${name} is left out. It does not change the rows.`);
    } else {
      findings.problem('setting', span, `A chart has no settings, and ${name} may change the rows. Remove it.`);
    }
  }
  return joinsUseNulls;
}

function nameClauses(text: string, select: Select, findings: Findings): void {
  const { groupBy, limitBy, qualify, distinctOn, from, span } = select;
  const keyword = (word: string, after?: Node | null): Span => keywordIn(text, word, after?.span.end, span);
  if (groupBy && groupBy.mode !== 'plain' && groupBy.mode !== 'all') {
    const name = groupBy.mode === 'sets' ? 'GROUPING SETS' : groupBy.mode.toUpperCase();
    findings.problem(
      'subtotals',
      groupBy.span,
      `A chart has one level of groups, and ${name} gives several. Import each level alone.`,
    );
  }
  if (select.withTotals) {
    findings.problem('subtotals', keyword('TOTALS', from), 'A chart has no row of totals. Remove WITH TOTALS.');
  }
  if (limitBy) findings.problem('limit-by', limitBy.span, 'A chart limits all its rows at once. Remove LIMIT BY.');
  if (distinctOn[0]) findings.problem('limit-by', distinctOn[0].span, `A chart has no DISTINCT ON. ${IN_A_SUBQUERY}`);
  if (qualify) findings.problem('window', qualify.span, `A chart has no QUALIFY. ${IN_A_SUBQUERY}`);
  if (select.withTies) {
    findings.problem('with-ties', keyword('TIES', from), 'A chart cuts at its limit exactly. Remove WITH TIES.');
  }
  if (select.recursive)
    findings.problem('recursive', keyword('RECURSIVE'), `A chart has no WITH RECURSIVE. ${IN_A_SUBQUERY}`);
  for (const item of select.orderBy) {
    if (item.nulls === 'FIRST' || item.collation !== null) {
      findings.problem(
        'order',
        item.span,
        'A chart sorts text by its bytes, with NULLs last. Remove COLLATE and NULLS FIRST.',
      );
    }
    if (item.withFill) findings.difference('fill', item.span, 'The rows that WITH FILL makes up are left out.');
  }
  walk(select, (node) => {
    if (node.kind === 'cte' || node.kind === 'derivedTable' || node.kind === 'tableFunction') return 'skip';
    if (node.kind === 'call' && node.over !== null) {
      const message = `A chart has no window functions. Leave ${node.name}() out: Explore can add a running total, a share of the total or the previous period.`;
      findings.problem('window', node.span, message);
    } else if (node !== select && isQuery(node)) {
      findings.problem('subquery', node.span, `A field or filter cannot hold a subquery. ${IN_A_SUBQUERY}`);
      return 'skip';
    }
    return undefined;
  });
}
