import { printExpression } from '@/lib/sql/print';
import { domainOf, valueKind } from './domain';
import { badRequest } from './problems';
import { namesRead } from './references';
import type { JoinedNode, NodeFacts } from './relation';
import type { Dataset } from './schema';

/** `position` counts from the source, which is 0, as do `facts`. */
export function assertReadsNoLaterNode({ joins }: Dataset, facts: readonly NodeFacts[], position: number): void {
  const join = joins[position - 1];
  if (!join) return;
  const columns = facts.slice(0, position + 1).flatMap((node) => node.columns);
  const earlier = joins.slice(0, position).map(({ alias }) => alias);
  const later = joins.slice(position).map(({ alias }) => alias);
  for (const [first = '', ...rest] of join.on.flat().flatMap(namesRead)) {
    if (rest.length > 0 && later.includes(first) && !earlier.includes(first) && !columns.includes(first)) {
      throw badRequest(
        `Join "${join.alias}" refers to "${first}", which is joined after it. Join on an earlier table, or put "${first}" first.`,
      );
    }
  }
}

/** For a join that the server refused: the pair of keys that is to blame, if one is. */
export function keyMismatch({ on }: JoinedNode, leftTypes: string[], rightTypes: string[]): string | undefined {
  const pairs = on.flatMap(([left, right], index) => {
    const [leftType, rightType] = [leftTypes[index], rightTypes[index]];
    return leftType && rightType && leftType !== rightType ? [{ left, right, leftType, rightType }] : [];
  });
  const kindOf = (type: string): string => valueKind(domainOf(type));
  const pair = pairs.find(({ leftType, rightType }) => kindOf(leftType) !== kindOf(rightType)) ?? pairs[0];
  if (!pair) return undefined;
  const [left, right] = [printExpression(pair.left), printExpression(pair.right)];
  return `${left} is of type ${pair.leftType} and ${right} of type ${pair.rightType}, which cannot be compared. Pick other keys, or convert one, as with toString().`;
}
