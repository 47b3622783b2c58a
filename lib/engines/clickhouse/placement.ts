import { identifier, literal, NO_SQL, param, sql, trustedSql, type Sql } from '@/lib/sql/template';
import type { Warehouse } from '../warehouse';
import { unlessRefused } from './section';

/** What decides how a table of one database is created on a cluster. */
export interface Topology {
  cluster: string;
  shards: number;
  nodes: number;
  /** Empty if the database does not exist yet. */
  databaseEngine: string;
  /** The server stores every table in shared storage, as ClickHouse Cloud does. */
  isShared: boolean;
  /** Replication and ON CLUSTER both need it. */
  hasKeeper: boolean;
  macros: string[];
  /** The database has MergeTree tables that are not replicated. */
  hasPlainTables: boolean;
}

export interface Placement {
  family: '' | 'Replicated' | 'Shared';
  /** In Keeper. Null where the database or the server chooses it. */
  path: string | null;
  /** The cluster that DDL is sent on. Null where it stays on one node, or the database passes it on. */
  cluster: string | null;
}

const ONE_NODE: Placement = { family: '', path: null, cluster: null };

/** Null, with no query, for a single server. Null too for a user who may not look. */
export async function readTopology(warehouse: Warehouse, database: string): Promise<Topology | null> {
  const { cluster } = warehouse;
  if (cluster === null) return null;
  const nodes = sql`system.clusters WHERE cluster = ${param(cluster)}`;
  const rows = await unlessRefused(
    warehouse.rows<Omit<Topology, 'cluster'>>(
      sql`SELECT (SELECT toUInt32(uniqExact(shard_num)) FROM ${nodes}) AS shards, (SELECT toUInt32(count()) FROM ${nodes}) AS nodes,
            (SELECT max(engine) FROM system.databases WHERE name = ${param(database)}) AS databaseEngine,
            (SELECT toBool(count()) FROM system.settings
             WHERE (name, value) IN (('cloud_mode', '1'), ('default_table_engine', 'SharedMergeTree'))) AS isShared,
            (SELECT toBool(count()) FROM system.tables WHERE database = 'system' AND name = 'zookeeper') AS hasKeeper,
            (SELECT groupArray(macro) FROM system.macros) AS macros,
            (SELECT toBool(count()) FROM system.tables WHERE database = ${param(database)} AND endsWith(engine, 'MergeTree')
               AND NOT startsWith(engine, 'Replicated') AND NOT startsWith(engine, 'Shared')) AS hasPlainTables`,
      { purpose: 'check' },
    ),
  );
  return rows?.[0] ? { ...rows[0], cluster } : null;
}

function byDatabase({ databaseEngine, isShared }: Topology): Placement | null {
  if (isShared || databaseEngine === 'Shared') return { ...ONE_NODE, family: 'Shared' };
  return databaseEngine === 'Replicated' ? { ...ONE_NODE, family: 'Replicated' } : null;
}

/**
 * A partition is swapped atomically within one shard and no further, so a managed table never spans shards.
 * Nor does it change its kind: a staging table is made like it, and must exist wherever it does.
 */
export function managedPlacement(topology: Topology | null): Placement {
  if (!topology) return ONE_NODE;
  const { cluster, shards, nodes, hasKeeper, macros, hasPlainTables } = topology;
  const replicates = shards === 1 && nodes > 1 && hasKeeper && macros.includes('replica') && !hasPlainTables;
  // The path has the table's UUID and not its name, since tables are renamed, exchanged and made like one another.
  const replicated: Placement = { family: 'Replicated', path: '/clickhouse/tables/{uuid}/viewkeeper', cluster };
  return byDatabase(topology) ?? (replicates ? replicated : ONE_NODE);
}

/** An exported view is on every node. Its table is replicated only if `followsReplicas`: each would else add the same rows. */
export function exportedPlacement(topology: Topology | null, followsReplicas: boolean): Placement {
  if (!topology) return ONE_NODE;
  const { cluster, nodes, hasKeeper, macros } = topology;
  const own = byDatabase(topology);
  if (own || !hasKeeper || nodes < 2) return own ?? ONE_NODE;
  return followsReplicas && macros.includes('shard') && macros.includes('replica')
    ? { family: 'Replicated', path: '/clickhouse/tables/{uuid}/{shard}', cluster }
    : { ...ONE_NODE, cluster };
}

export async function readManagedPlacement(warehouse: Warehouse, database: string): Promise<Placement> {
  return managedPlacement(await readTopology(warehouse, database));
}

export function engineOf({ family, path }: Placement, base: 'MergeTree' | 'AggregatingMergeTree' = 'MergeTree'): Sql {
  return sql`${trustedSql(family + base)}${path === null ? NO_SQL : sql`(${literal(path)}, '{replica}')`}`;
}

/** With its leading space. */
export function onCluster({ cluster }: Placement): Sql {
  return cluster === null ? NO_SQL : sql` ON CLUSTER ${identifier(cluster)}`;
}

/** DDL as it is for one node, which can also be written for another placement. */
interface Placeable extends Sql {
  placed: (placement: Placement) => Sql;
}

export function placeable(placed: (placement: Placement) => Sql): Sql {
  const statement: Placeable = { ...placed(ONE_NODE), placed };
  return statement;
}

/** Any other statement is the same everywhere. */
export function place(statement: Sql | Placeable, placement: Placement): Sql {
  return 'placed' in statement ? statement.placed(placement) : statement;
}
