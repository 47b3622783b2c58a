import { asCall } from '@/lib/sql/as-call';
import type { Expression, Node, Query } from '@/lib/sql/ast';
import { call, numberLiteral } from '@/lib/sql/build';
import { qualifyTables } from '@/lib/sql/tables';
import { describeDiagnostics, validateExpression, validateSelect, type Validated } from '@/lib/sql/validate';
import { isExpression, mapChildren } from '@/lib/sql/walk';
import { badRequest } from './problems';

/** Where a table named without a database is looked for, whatever the user's own default is. */
export const DEFAULT_DATABASE = 'default';

const DIVISIONS = ['divide', 'intDiv', 'modulo'];

function accepted<T>(result: Validated<T>): T {
  if (result.ok) return result.value;
  throw badRequest(describeDiagnostics(result.diagnostics));
}

export function readSelect(text: string): Query {
  return qualifyTables(accepted(validateSelect(text)), DEFAULT_DATABASE);
}

export function readExpression(text: string): Expression {
  return accepted(validateExpression(text));
}

/**
 * Makes division by zero NULL, where ClickHouse gives infinity or an error. With `inFloats`, `/` divides as floats:
 * a decimal's quotient would be cut to the decimal's scale.
 */
export function withSafeDivision(expression: Expression, inFloats = false): Expression {
  const rewrite = (original: Node): Node => {
    // Most functions that take a lambda refuse one that can be NULL.
    if (original.kind === 'lambda') return original;
    const node = mapChildren(original, rewrite);
    const division = isExpression(node) ? asCall(node) : null;
    const [left, right] = division?.args ?? [];
    if (!division || !DIVISIONS.includes(division.name) || !left || !right) return node;
    const cast = (side: Expression): Expression =>
      inFloats && division.name === 'divide' && side.kind !== 'number' ? call('toFloat64', side) : side;
    const nonZero = right.kind === 'number' && Number(right.text) !== 0;
    const divisor = nonZero ? right : call('nullIf', cast(right), numberLiteral('0'));
    return node.kind === 'binary'
      ? { ...node, left: cast(left), right: divisor }
      : { ...division, args: [cast(left), divisor, ...division.args.slice(2)] };
  };
  return rewrite(expression) as Expression;
}
