import type { TableRef } from '@/lib/sql/table-ref';
import type { Notice } from './snapshot';

/** What identifies the content of one partition at one moment. It is stored as it is, and stands on its own. */
export interface Fingerprint {
  tableUuid: string;
  /** Digest of the table's columns, engine and keys. */
  definition: string;
  /** Digest of the table's row policies: empty without any, null when they cannot be read. */
  policies: string | null;
  /** Epoch seconds, good to about one. Null where a restart cannot make block numbers repeat. */
  serverStart: number | null;
  /** A mutation of the table was unfinished. */
  mutating: boolean;
  /** Its last mutation had reached only some of its parts. */
  halfMutated: boolean;
  /** Includes rows that a lightweight delete has only masked. */
  rows: number;
  minBlock: number;
  maxBlock: number;
  /** The block range with empty parts included, which a merge may widen the range above to. */
  outerBlocks: [number, number];
  /** How many block numbers its parts cover. No merge lowers it, so it falls only when a part goes. */
  coveredBlocks: number;
  /** Block number of the last mutation or lightweight update that passed over it; 0 if none did. */
  mutation: number;
  /** Digest of its parts' file hashes, patch parts included. */
  hash: string;
  /** Patch parts included. */
  parts: number;
  patchParts: number;
  /** Parts with rows masked by a lightweight delete. */
  maskedParts: number;
  /** Sum of its parts' merge levels. */
  levels: number;
  smallestPartRows: number;
  /** When its first and its last row expire by TTL, in epoch seconds; null when its parts do not say. */
  expires: [number, number] | null;
  /** Of a table on several nodes: by shard, for those that have rows in the partition. */
  shards?: Record<string, Fingerprint>;
}

export interface LivePartition {
  id: string;
  /** The partition key's value, as ClickHouse prints it. */
  value: string;
  bytes: number;
  /** When its newest part was written, in epoch milliseconds. Merges and mutations write parts too. */
  modifiedAt: number;
  /** The same over parts that no merge or mutation wrote, so a time at which rows really arrived; null without any. */
  insertedAt: number | null;
  /** The range of the partition key's date or time column, in epoch milliseconds; null without one. A date is its UTC midnight. */
  minTime: number | null;
  maxTime: number | null;
  fingerprint: Fingerprint;
}

export interface PartitionedTable {
  kind: 'partitioned';
  table: TableRef;
  uuid: string;
  engine: string;
  /** The server's clock, in epoch milliseconds. */
  readAt: number;
  definition: string;
  /** `definition`, and what it was before each column was appended. */
  compatibleDefinitions: ReadonlySet<string>;
  /** Rows can expire by TTL. */
  expiresRows: boolean;
  /** Merges fold or drop rows: the Replacing, Summing, Aggregating and Collapsing engines. */
  foldsRows: boolean;
  /** Why the content can change without any trace in the fingerprints, if it can. */
  blindSpot: string | null;
  unfinishedMutations: number;
  /** By partition id; only those that hold rows. */
  partitions: ReadonlyMap<string, LivePartition>;
  /** Of a table on several nodes: its table on one replica of each shard. */
  shards?: ReadonlyMap<string, PartitionedTable>;
  /** Of a Distributed table. Its `engine` is that of the local tables. */
  distribution?: Distribution;
}

export interface Distribution {
  /** Those that lead to its shards: more than one if it reads another Distributed table. */
  clusters: string[];
  locals: TableRef[];
  /** The replicas that answered. */
  nodes: string[];
  partitionKey: string;
  sortingKey: string;
}

/** A table of the node that answered, as a shard has it. */
export interface Copy {
  /** The clusters that lead to the shard, as `routeOf` names them. */
  route: string;
  shard: string;
  table: LiveTable;
}

/** `missing`: there is no such table, or the user cannot see it. `opaque`: its changes cannot be told. */
export interface UnreadableTable {
  kind: 'missing' | 'opaque';
  table: TableRef;
  reason: string;
  /** Digest of its CREATE statement, if it exists. */
  statement?: string;
  /** Digest of a plain view's definition. */
  definition?: string;
  /** A shard does not answer. */
  isCutOff?: boolean;
}

export type LiveTable = PartitionedTable | UnreadableTable;

export interface LiveFingerprints {
  /** The server's clock, in epoch milliseconds. */
  readAt: number;
  /** Identifies the server that answered. */
  node: string;
  /** Reads of the same tables that have the same state differ only in their time. Absent where that cannot be told. */
  state?: string;
  /** Absent unless a Distributed table was read. */
  copies?: readonly Copy[];
  /** By table id, with an entry for every table asked for. */
  tables: ReadonlyMap<string, LiveTable>;
  notices: Notice[];
}
