import type { Warehouse } from '@/lib/engines/warehouse';
import { expressionSql } from '@/lib/sql/fragment';
import { identifier, joinSql, literal, sql } from '@/lib/sql/template';
import { namer, namesIn } from './names';
import type { JoinedNode, Relation } from './relation';
import { readRelation, type ReadOptions } from './rows';
import { relationSql, selectClauses } from './source-sql';

export interface Duplicate {
  /** One value for each pair of the join's `on`. */
  key: string[];
  rows: number;
}

/** The most repeated values of a join's right key; none if it is unique. A key with a NULL matches nothing. */
export async function findDuplicateKeys(
  warehouse: Warehouse,
  relation: Relation,
  join: JoinedNode,
  options: ReadOptions,
  limit = 5,
): Promise<Duplicate[]> {
  const name = namer(namesIn(relation));
  const keys = join.on.map(([, right]) => ({ name: name('key_part'), value: expressionSql(right) }));
  const count = { name: name('key_rows'), value: sql`count()` };
  const counted = selectClauses({
    columns: [...keys, count],
    from: relationSql({ source: join, joins: [] }),
    where: keys.map(({ value }) => sql`isNotNull(${value})`),
    groupBy: keys,
  });
  const texts = keys.map((key) => sql`toString(${identifier(key.name)})`);
  const statement = sql`SELECT [${joinSql(texts)}] AS key, toFloat64(${identifier(count.name)}) AS rows
FROM (${counted}) WHERE rows > 1 ORDER BY rows DESC, key LIMIT ${literal(limit)}`;
  return (await readRelation<Duplicate>(warehouse, relation, statement, options)).rows;
}
