import type { Expression, Node, Query } from '@/lib/sql/ast';
import { binary, call, numberLiteral } from '@/lib/sql/build';
import { tokenize } from '@/lib/sql/tokenize';
import { mapQuery } from '@/lib/sql/walk';
import type { Findings } from './findings';

const DAYS = 7;

const now = call('now');
const start = binary('-', now, call('toIntervalDay', numberLiteral(String(DAYS))));
const within = (operand: Expression, low: Expression = start, high: Expression = now): Expression => ({
  kind: 'between',
  operand,
  low,
  high,
  negated: false,
  span: operand.span,
});

type Expansion = (first: Expression, second: Expression) => Expression;

/** Those of Grafana's ClickHouse data source, by the number of their arguments. */
const RANGE_MACROS = new Map<string, [number, Expansion]>([
  ['$__timeFilter', [1, (time) => within(time)]],
  ['$__timeFilter_ms', [1, (time) => within(time)]],
  ['$__dateFilter', [1, (date) => within(date, call('toDate', start), call('today'))]],
  ['$__dateTimeFilter', [2, (_, time) => within(time)]],
  ['$__dt', [2, (_, time) => within(time)]],
  ['$__fromTime', [0, () => start]],
  ['$__fromTime_ms', [0, () => start]],
  ['$__toTime', [0, () => now]],
  ['$__toTime_ms', [0, () => now]],
]);

const INTERVAL_MACROS = new Map<string, [number, Expansion]>([
  ['$__timeInterval', [1, (time) => call('toStartOfHour', time)]],
  ['$__timeInterval_ms', [1, (time) => call('toStartOfHour', time)]],
  ['$__interval_s', [0, () => numberLiteral('3600')]],
]);

const MAX_VARIABLE_TOKENS = 12;
const VARIABLE = /^\$(\w+|\{\w+(:\w+)?\})$/;

/** Names the variables that make a text no SQL at all: Grafana's `${name}`, Metabase's `{{name}}` and `[[clause]]`. */
export function nameVariables(text: string, findings: Findings): void {
  const tokens = tokenize(text);
  tokens.forEach((token, index) => {
    const next = tokens[index + 1];
    const opening = next?.start === token.end ? token.text + next.text : '';
    if (opening !== '${' && opening !== '{{') return;
    const end =
      (tokens.slice(index, index + MAX_VARIABLE_TOKENS).find((other) => other.text === '}')?.end ?? token.end) +
      Number(opening === '{{');
    const span = { start: token.start, end: Math.min(end, text.length) };
    findings.problem(
      'variable',
      span,
      'Write a value in place of this dashboard variable, without any [[ ]] around it.',
    );
  });
}

/** A macro takes its value from a dashboard, so each gets a stated default. */
export function expandMacros(query: Query, findings: Findings): Query {
  const expand = (node: Node): Node => {
    const { span } = node;
    if (node.kind === 'string' && VARIABLE.test(node.value) && !/^\$\d/.test(node.value)) {
      const message = `'${node.value}' is taken as text. If it is a dashboard variable, write its value.`;
      findings.difference('variable', span, message);
    }
    const name = node.kind === 'call' ? node.name : node.kind === 'identifier' ? node.parts.join('.') : '';
    if (!name.startsWith('$')) return node;
    const args = node.kind === 'call' ? node.args : [];
    const [arity, expansion] = RANGE_MACROS.get(name) ?? INTERVAL_MACROS.get(name) ?? [];
    if (!expansion || args.length !== arity) {
      const fix = `Write its value, or paste the SQL that the dashboard sends, from Grafana's query inspector.`;
      findings.problem('variable', span, `${name} is a variable or macro that only the dashboard can fill in. ${fix}`);
      return node;
    }
    const message = RANGE_MACROS.has(name)
      ? `The dashboard's time range is taken as the last ${DAYS} days. Change it in Explore.`
      : "The dashboard's interval is taken as one hour. Change it in Explore.";
    findings.difference('macro', span, message);
    const [first = now, second = now] = args;
    return { ...expansion(first, second), span };
  };
  return mapQuery(query, expand);
}
