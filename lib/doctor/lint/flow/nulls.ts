import { isAggregateCall } from '@/lib/sql/aggregates';
import { asCall } from '@/lib/sql/as-call';
import type { Call, Expression } from '@/lib/sql/ast';
import { canonicalName } from '@/lib/sql/function-names';
import { expressionKey } from '@/lib/sql/normalize';
import { parseType } from '@/lib/sql/parse';
import { isNullable } from '@/lib/sql/types';
import { isExpression, isQuery, walk } from '@/lib/sql/walk';
import { originOf, type Flow } from './flow';
import { nameOf } from './measures';

/** These give a value even for NULL. Any other function is NULL when an argument is. */
const ABSORBING =
  /^(assumeNotNull|is(Not)?Null|isNullable|is(Not)?DistinctFrom|isZeroOrNull|to(Column)?TypeName|byteSize|formatRow\w*|\w+OrDefault|array(?!Element$|Join$)\w*|tuple|map\w*|has(Any|All)?|indexOf|transform|initializeAggregation|firstNonDefault|ignore|dict\w+|(global)?(not)?nullIn)$/i;
const FIRST_NOT_NULL = ['ifNull', 'coalesce', 'greatest', 'least'];
const NULL_FOR_NULLS =
  /^(sum(Kahan|WithOverflow)?|min|max|avg\w*|any(Last|Heavy)?|argM(in|ax)|quantile(?!s)\w*|stddev\w+|var\w+)$/;

/** What can make a value NULL, or null when nothing is known to. */
export function nullCause(flow: Flow, value: Expression): Expression | null {
  const conditions = flow.stages.flatMap(({ filters, having }) => [...filters, ...having]);
  return causeOf(
    flow,
    value,
    conditions.flatMap((condition) => vouched(condition, true)),
  );
}

function causeOf(flow: Flow, value: Expression, safe: readonly string[]): Expression | null {
  if (value.kind === 'null') return value;
  if (safe.length > 0 && safe.includes(expressionKey(value))) return null;
  if (value.kind === 'identifier') {
    const { column, inner, padded } = originOf(flow, value);
    const declared = column?.type && isNullable(column.type);
    return padded || declared || inner.some((each) => nullCause(each.flow, each.value)) ? value : null;
  }
  const call = asCall(value);
  if (call === null) return null;
  const name = canonicalName(call.name);
  const first = (args: readonly Expression[], known = safe): Expression | null =>
    args.map((arg) => causeOf(flow, arg, known)).find((cause) => cause !== null) ?? null;

  if (isAggregateCall(call) || call.over !== null) {
    const { base, combinators } = nameOf(call);
    if (!NULL_FOR_NULLS.test(base) || combinators.some((each) => !['OrNull', 'Distinct'].includes(each))) return null;
    return first(call.args.slice(0, 1));
  }
  if (name === 'nullIf' || name.endsWith('OrNull') || asksForNullable(call) || takesNullableElement(flow, call))
    return value;
  if (ABSORBING.test(name)) return null;
  if (FIRST_NOT_NULL.includes(name)) return call.args.every((arg) => first([arg])) ? first(call.args) : null;
  if (name === 'caseWithExpression')
    return first(call.args.filter((_, i, all) => (i > 0 && i % 2 === 0) || i === all.length - 1));
  if (name !== 'if' && name !== 'multiIf') return first(call.args);

  let known = safe;
  for (let i = 0; i + 1 < call.args.length; i += 2) {
    const [condition, result] = call.args.slice(i);
    if (!condition || !result) break;
    const cause = first([result], [...known, ...vouched(condition, true)]);
    if (cause) return cause;
    known = [...known, ...vouched(condition, false)];
  }
  return first(call.args.slice(-1), known);
}

function takesNullableElement(flow: Flow, { name, args: [list] }: Call): boolean {
  if (list?.kind !== 'identifier' || (name !== 'arrayJoin' && name !== 'arrayElement')) return false;
  const element = originOf(flow, list).column?.type?.args?.at(-1);
  return element?.kind === 'type' && isNullable(element);
}

function asksForNullable({ name, args }: Call): boolean {
  const last = args.at(-1);
  const type = name === 'JSONExtract' && last?.kind === 'string' ? parseType(last.value) : null;
  return type?.ok === true && isNullable(type.value);
}

/** The keys of what is not NULL when a condition has that outcome. A test of a value is trusted to rule NULL out. */
function vouched(condition: Expression, holds: boolean): string[] {
  const call = asCall(condition);
  const name = call && canonicalName(call.name);
  const args = call?.args ?? [];
  if (name === 'not') return args.flatMap((arg) => vouched(arg, !holds));
  if (name === 'and' || name === 'or') {
    const [first = [], ...others] = args.map((arg) => vouched(arg, holds));
    if ((name === 'and') === holds) return [first, ...others].flat();
    return first.filter((key) => others.every((other) => other.includes(key)));
  }
  const absorbs =
    name !== 'isNull' && args.some((arg) => ['ifNull', 'coalesce'].includes(canonicalName(asCall(arg)?.name ?? '')));
  if (!absorbs && holds === (name === 'isNull' || name === 'isZeroOrNull')) return [];
  const keys: string[] = [];
  walk(condition, (node) => {
    if (isExpression(node)) keys.push(expressionKey(node));
    return isQuery(node) ? 'skip' : undefined;
  });
  return keys;
}
