import type { DescribedNode } from './describe-node';
import { domainOf } from './domain';
import { namesRead } from './references';
import type { NodeColumn, NodeProposal } from './schema';

const MAX_PROPOSED = 6;
/** The least score of names that leave no need to guess from types. */
const LIKELY = 5;
const KEY_WORDS = ['id', 'key', 'code', 'uuid', 'sku'];
const JOINABLE = ['integer', 'string', 'uuid', 'date', 'datetime', 'enum', 'other'];

/** `userID`, `user_id` and `UserId` are all `user`, `id`. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/(\p{Ll}|\d)(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

export function isKeyName(name: string): boolean {
  return KEY_WORDS.includes(wordsOf(name).at(-1) ?? '');
}

/** What a node's rows are, in the singular: `dim_categories` holds a `category`. */
function nounsOf({ alias, body }: DescribedNode): string[] {
  const plurals = [alias, body.kind === 'table' ? body.table.name : ''].map((name) => wordsOf(name).at(-1) ?? '');
  return plurals.flatMap((word) => [word, word.replace(/ies$/, 'y'), word.replace(/es$/, ''), word.replace(/s$/, '')]);
}

/** As `user_id`, `buyer_user_id` or `user` does to `users.id`. */
function pointsTo(column: NodeColumn, node: DescribedNode, key: NodeColumn): boolean {
  const words = wordsOf(column.name);
  const noun = (isKeyName(column.name) ? words.at(-2) : words.at(-1)) ?? '';
  const isKey = (isKeyName(key.name) && wordsOf(key.name).length === 1) || node.sortedBy[0] === key.name;
  return isKey && noun !== '' && nounsOf(node).includes(noun);
}

function nameScore(earlier: DescribedNode, left: NodeColumn, node: DescribedNode, right: NodeColumn): number {
  const [leftName, rightName] = [wordsOf(left.name).join('_'), wordsOf(right.name).join('_')];
  // Two tables' own `id`s rarely have to do with each other.
  if (leftName === rightName && KEY_WORDS.includes(leftName)) return 1;
  if (pointsTo(left, node, right)) return 8;
  const isKey = isKeyName(right.name) || node.sortedBy.includes(right.name);
  if (leftName === rightName) return isKey ? 7 : 3;
  if (isKey && leftName.endsWith(`_${rightName}`) && !KEY_WORDS.includes(rightName)) return 6;
  return pointsTo(right, earlier, left) ? 5 : 0;
}

/**
 * Pairs of columns of one kind: those whose names go together, and then those that merely fit the column that the node
 * is sorted by. `joinedOn` are the keys of earlier joins, which are less likely to be wanted again.
 */
export function proposeKeys(
  node: DescribedNode,
  earlier: readonly DescribedNode[],
  joinedOn: readonly string[],
): NodeProposal['keys'] {
  const used = new Set(joinedOn.flatMap(namesRead).map((parts) => parts.join('.')));
  const joinable = ({ columns }: DescribedNode): (NodeColumn & { kind: string })[] =>
    columns
      .map((column) => ({ ...column, kind: domainOf(column.type).kind }))
      .filter(({ kind }) => JOINABLE.includes(kind));
  const table = ({ body }: DescribedNode): string => JSON.stringify(body);
  const rights = joinable(node);
  // A second join to one table is for another role of it, and not for its own columns.
  const partners = earlier.filter((other, index) => index === 0 || table(other) !== table(node));
  const pairs = partners
    .flatMap((other) =>
      joinable(other).flatMap((left) =>
        rights
          .filter((right) => right.kind === left.kind && (left.kind !== 'other' || left.type === right.type))
          .map((right) => ({ left, right, byName: nameScore(other, left, node, right) }))
          .filter(({ right, byName }) => byName > 0 || node.sortedBy[0] === right.name)
          .map((pair) => ({ ...pair, score: pair.byName - (used.has(`${other.alias}.${left.name}`) ? 2.5 : 0) })),
      ),
    )
    .sort((a, b) => b.score - a.score);
  const hasLikely = pairs.some(({ byName }) => byName >= LIKELY);
  return pairs
    .filter(({ byName }) => byName > 0 || !hasLikely)
    .slice(0, MAX_PROPOSED)
    .map(({ left, right, byName }) => ({ on: [left.sql, right.sql], basis: byName > 0 ? 'name' : 'type' }));
}
