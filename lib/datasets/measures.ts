import { digest } from '@/lib/core/digest';
import { hasAggregate, hasWindow } from '@/lib/sql/aggregates';
import type { Expression } from '@/lib/sql/ast';
import { binary, call, identifier } from '@/lib/sql/build';
import { extentOf } from '@/lib/sql/extent';
import { columnsOf, mapColumns } from '@/lib/sql/walk';
import { domainOf, idKindOf, isNumeric, needsWideSum, type IdKind } from './domain';
import { badRequest, listed } from './problems';
import { keyOf, rowExpression, type DatasetNode } from './relation';
import type { Aggregate, Measure } from './schema';
import { readExpression, withSafeDivision } from './user-sql';

/** One aggregate over rows. Measures are computed from parts last, so that parts can be stored and merged. */
export interface Part {
  key: string;
  /** What its column is named after. */
  hint: string;
  agg: Exclude<Aggregate, 'avg'>;
  input: Expression | null;
  where: Expression | null;
  level: number | null;
  /** Of an exact distinct count. */
  ids: IdKind | null;
}

export interface Decomposed {
  parts: Part[];
  /** Names each part by its key. */
  value: Expression;
  /** How often `value` names a part. */
  mentions: number;
  /** The longest run of formulas, each using the next, that it rests on. */
  chain: number;
}

export interface MeasureScope {
  nodes: readonly DatasetNode[];
  measures: ReadonlyMap<string, Measure>;
  /** The type of a measure's `sql`. */
  inputType: (measure: string) => string;
}

const MAX_MENTIONS = 1000;
const MAX_CHAIN = 50;
/** The server's own `max_ast_elements` and `max_ast_depth`. */
const MAX_EXTENT = { nodes: 50_000, depth: 1000 };
const CHAIN_TOO_LONG = `It rests on a chain of over ${MAX_CHAIN} formulas. Write some of them out.`;

export function distinctParts(measures: readonly Pick<Decomposed, 'parts'>[]): Part[] {
  const parts = measures.flatMap((measure) => measure.parts);
  return parts.filter(({ key }, index) => parts.findIndex((other) => other.key === key) === index);
}

export function fieldExpression(text: string, nodes: readonly DatasetNode[]): Expression {
  return withSafeDivision(rowExpression(text, nodes));
}

/** Each measure is worked out once, however many formulas name it. */
export function decomposer(scope: MeasureScope): (name: string) => Decomposed {
  const done = new Map<string, Decomposed>();
  const decompose = (name: string, path: readonly string[]): Decomposed => {
    const measure = scope.measures.get(name);
    if (!measure)
      throw badRequest(`There is no measure "${name}". A formula can use ${listed(scope.measures.keys())}.`);
    if (path.includes(name)) throw badRequest(`The formulas form a cycle: ${[...path, name].join(' -> ')}. Break it.`);
    if (path.length > MAX_CHAIN) throw badRequest(CHAIN_TOO_LONG);
    const result =
      done.get(name) ??
      (measure.formula === undefined
        ? aggregate(name, measure, scope)
        : formula(measure.formula, (other) => decompose(other, [...path, name])));
    done.set(name, result);
    return result;
  };
  return (name) => decompose(name, []);
}

export function assertWellFormed({ agg, sql, where, level, formula }: Measure): void {
  if ((agg === undefined) === (formula === undefined)) throw badRequest('Give either "agg" or "formula".');
  if (formula !== undefined && (sql ?? where) !== undefined) {
    throw badRequest('A formula takes no "sql" or "where". Put them on the measures that it uses.');
  }
  if (agg !== undefined && agg !== 'count' && sql === undefined) throw badRequest(`"${agg}" needs "sql".`);
  if ((agg === 'quantile') !== (level !== undefined)) {
    throw badRequest('A quantile needs "level", from 0 to 1, and nothing else takes one.');
  }
}

function aggregate(name: string, measure: Measure, { nodes, inputType }: MeasureScope): Decomposed {
  const { agg = 'count', level = null } = measure;
  const read = (text?: string): Expression | null => (text === undefined ? null : fieldExpression(text, nodes));
  const input = read(measure.sql);
  const where = read(measure.where);
  const part = (agg: Part['agg'], input: Expression | null): Part => {
    const ids = agg === 'countDistinct' ? idKindOf(inputType(name)) : null;
    const key = digest([agg, level ?? ids, ...[input, where].map((side) => side && keyOf(side, nodes))]);
    return { key, hint: `${agg}_${name}`, agg, input, where, level, ids };
  };
  const single = (only: Part): Decomposed => ({ parts: [only], value: identifier(only.key), mentions: 1, chain: 0 });
  if (!input || (agg !== 'sum' && agg !== 'avg' && agg !== 'quantile')) {
    return single(part(agg as Part['agg'], input));
  }

  const type = inputType(name);
  const domain = domainOf(type);
  if (!isNumeric(domain) && domain.kind !== 'boolean') {
    throw badRequest(`"${agg}" needs a number, and ${measure.sql ?? ''} is of type ${type}.`);
  }
  if (agg === 'quantile') return single(part(agg, call('toFloat64', input)));
  const sum = part('sum', needsWideSum(type) ? call('toInt128', input) : input);
  if (agg === 'sum') return single(sum);
  const count = part('count', input);
  const value = withSafeDivision(binary('/', identifier(sum.key), identifier(count.key)), true);
  return { parts: [sum, count], value, mentions: 2, chain: 0 };
}

function formula(text: string, decompose: (name: string) => Decomposed): Decomposed {
  const expression = readExpression(text);
  if (hasAggregate(expression) || hasWindow(expression)) {
    throw badRequest('A formula cannot aggregate. Make the aggregate a measure, and use its name.');
  }
  const safe = withSafeDivision(expression, true);
  const used = columnsOf(safe).map(({ parts }) => decompose(parts.join('.')));
  const mentions = used.reduce((total, measure) => total + measure.mentions, 0);
  if (mentions === 0) throw badRequest('A formula must use at least one measure.');
  if (mentions > MAX_MENTIONS) throw badRequest(`Written out, it has over ${MAX_MENTIONS} terms. Simplify it.`);
  const chain = 1 + Math.max(...used.map((measure) => measure.chain));
  if (chain > MAX_CHAIN) throw badRequest(CHAIN_TOO_LONG);
  assertFits(safe, used);
  const value = mapColumns(safe, ({ parts }) => decompose(parts.join('.')).value);
  return { parts: distinctParts(used), value, mentions, chain };
}

/** Told before the formula is written out, which takes time and stack in proportion. */
function assertFits(formula: Expression, used: readonly Decomposed[]): void {
  const own = extentOf(formula);
  const inner = used.map(({ value }) => extentOf(value));
  if (inner.reduce((total, { nodes }) => total + nodes, own.nodes) > MAX_EXTENT.nodes) {
    throw badRequest(`Written out, it has over ${MAX_EXTENT.nodes} names, values and operators. Simplify it.`);
  }
  if (own.depth + Math.max(...inner.map(({ depth }) => depth)) > MAX_EXTENT.depth) {
    throw badRequest(`Written out, it is nested more than ${MAX_EXTENT.depth} levels deep. Simplify it.`);
  }
}
