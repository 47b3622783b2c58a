import { getConnection } from '@/lib/connections/connections';
import { warehouseOf } from '@/lib/connections/pool';
import type { Connection } from '@/lib/connections/schema';
import { sumBy } from '@/lib/core/collections';
import { sourceAnswerSql } from '@/lib/datasets/answer-sql';
import type { Model } from '@/lib/datasets/model';
import type { Query } from '@/lib/datasets/query-schema';
import { readRelation, readRows, type ReadOptions } from '@/lib/datasets/rows';
import { relationSql, sourcePartitionSql } from '@/lib/datasets/source-sql';
import type { Warehouse } from '@/lib/engines/warehouse';
import { SOURCE_PARTITION, WHOLE } from '@/lib/refresh/spec';
import { display, identifier, joinSql, literal, sql, type Sql } from '@/lib/sql/template';
import { coverageOf, missesOf, type NamedQuery } from './coverage';
import { buildSelect, draftRollup, groupColumns, meaningOf, type Draft } from './layout';
import type { Preview, Rollup } from './schema';
import { readSources, type Sources } from './sources';
import { rollupsOf } from './stored';
import { extrapolate, stratify, type SizedPartition } from './strata';

export interface PreviewRequest {
  rollup: Rollup;
  /** Of the saved rollup that this is a draft of. */
  name?: string;
  exact: boolean;
  charts: readonly NamedQuery[];
  logged: readonly { query: Query; at: number }[];
  signal?: AbortSignal;
}

type Size = Pick<Preview, 'rows' | 'exact' | 'sourceRows' | 'bytes' | 'partitions' | 'sampledPartitions'>;

const SAMPLE_ROWS = 20;
const LARGE_SHARE = 0.5;

export async function previewRollup(model: Model, request: PreviewRequest): Promise<Preview> {
  const { rollup, logged } = request;
  const draft = draftRollup(model, rollup);
  const connection = await getConnection(model.connection);
  const warehouse = await warehouseOf(connection);
  const sources = await readSources(warehouse, draft.query);
  const options: ReadOptions = { purpose: 'preview', signal: request.signal };
  const partitions =
    sources.aligned &&
    [...sources.aligned.partitions.values()].map(({ id, fingerprint }) => ({ id, rows: fingerprint.rows }));

  const { size, fullest } = await measure(warehouse, draft, partitions, request.exact, options);
  const where = partitions ? [sql`${sourcePartitionSql(model.relation)} = ${literal(fullest)}`] : [];
  const sampled = { ...draft.query, limit: size.rows === 0 ? 0 : SAMPLE_ROWS };
  const { columns, rows } = await readRows(warehouse, sampled, sourceAnswerSql(sampled, where), options);

  const share = size.sourceRows === 0 ? null : size.rows / size.sourceRows;
  const hits = logged.filter(({ query, at }) => missesOf(draft.layout, model, query, at).length === 0);
  const twin = (await rollupsOf(model.name)).find(
    ({ name, layout }) => name !== request.name && meaningOf(layout) === meaningOf(draft.layout),
  );
  return {
    rollup,
    ...size,
    share,
    hitRate: logged.length === 0 ? null : hits.length / logged.length,
    replayedQueries: logged.length,
    charts: coverageOf(draft.layout, model, request.charts, Date.now()),
    sample: { columns, rows },
    warnings: warningsFor({
      share,
      sources,
      connection,
      twin: twin?.name,
      allowsStaleness: model.maxStalenessSeconds > 0,
    }),
    sql: display(buildSelect(draft, partitions ? 'every' : 'whole')),
  };
}

/** `fullest` is the measured partition with the most rollup rows. */
async function measure(
  warehouse: Warehouse,
  draft: Draft,
  partitions: SizedPartition[] | null,
  wantsExact: boolean,
  options: ReadOptions,
): Promise<{ size: Size; fullest: string }> {
  const { relation } = draft.query.model;
  const read = async <T>(statement: Sql): Promise<T[]> =>
    (await readRelation<T>(warehouse, relation, statement, options)).rows;
  const strata = partitions && !wantsExact ? stratify(partitions) : [];
  const sample = strata.flatMap((stratum) => stratum.sample.map(({ id }) => id));
  const exact = !partitions || wantsExact || sample.length === partitions.length;

  const columns = [...groupColumns(draft.layout), ...draft.layout.parts.map(({ column }) => column)];
  const select = buildSelect(draft, !partitions ? 'whole' : exact ? 'every' : literal(sample));
  const counts = await read<{ _id: string; _rows: number; _bytes: number }>(
    sql`SELECT ${identifier(SOURCE_PARTITION)} AS _id, toFloat64(count()) AS _rows,
               toFloat64(sum(${joinSql(
                 columns.map((column) => sql`ifNull(byteSize(${identifier(column)}), 1)`),
                 ' + ',
               )})) AS _bytes
        FROM (${select}) GROUP BY _id ORDER BY _rows DESC, _id DESC`,
  );
  const total = (figure: '_rows' | '_bytes'): number =>
    exact
      ? sumBy(counts, (count) => count[figure])
      : extrapolate(strata, (id) => counts.find((count) => count._id === id)?.[figure] ?? 0);
  // Parts also count the rows that FINAL or a lightweight delete hides.
  const sourceRows = exact
    ? await read<{ _rows: number }>(
        sql`SELECT toFloat64(count()) AS _rows FROM ${relationSql({ ...relation, joins: [] })}`,
      )
    : strata.map(({ rows }) => ({ _rows: rows }));
  const size: Size = {
    rows: total('_rows'),
    exact,
    sourceRows: sumBy(sourceRows, ({ _rows }) => _rows),
    bytes: total('_bytes'),
    partitions: partitions?.length ?? 1,
    sampledPartitions: exact ? (partitions?.length ?? 1) : sample.length,
  };
  return { size, fullest: counts[0]?._id ?? WHOLE };
}

interface Circumstances {
  share: number | null;
  sources: Sources;
  connection: Connection;
  twin: string | undefined;
  allowsStaleness: boolean;
}

function warningsFor({ share, sources, connection, twin, allowsStaleness }: Circumstances): Preview['warnings'] {
  const remedy = allowsStaleness
    ? "It serves only within the dataset's maxStalenessSeconds of a refresh."
    : 'Give the dataset a maxStalenessSeconds to let it serve between refreshes.';
  const warnings: [Preview['warnings'][number]['code'], string | false][] = [
    [
      'nearly-source-size',
      share !== null &&
        share >= LARGE_SHARE &&
        `It would have ${Math.round(share * 100)}% as many rows as its source, and save little. Drop a dimension with many values, or use a coarser grain.`,
    ],
    [
      'unaligned-source',
      sources.blind !== null
        ? `The rollup can never be shown to be fresh: ${sources.blind} ${remedy}`
        : sources.unaligned !== null &&
          `The source ${sources.unaligned}, so any write makes the whole rollup stale and rebuilds all of it. ${remedy}`,
    ],
    ['duplicate', twin !== undefined && `The rollup "${twin}" already holds the same rows.`],
    [
      'read-only',
      !connection.allowWrites &&
        `Connection "${connection.id}" is read-only, so the rollup can be previewed but not saved.`,
    ],
  ];
  return warnings.flatMap(([code, message]) => (message === false ? [] : [{ code, message }]));
}
