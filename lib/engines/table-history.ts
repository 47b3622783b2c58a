// What the warehouse remembers of its tables' past. Times are in milliseconds since the epoch, by its clock.

/** Events of one kind in one partition, with no cut of the request between them. */
export interface PartEvents {
  partitionId: string;
  /** `attach`: rows arrived without an insert. `rewrite`: a mutation touched a part. `other`: no row changed. */
  kind: 'insert' | 'attach' | 'removal' | 'patch' | 'rewrite' | 'other';
  firstAt: number;
  lastAt: number;
  /** The lowest block number of the parts written. */
  firstBlock: number;
  /** The highest block or mutation number of the parts written. */
  lastBlock: number;
  /** For a rewrite: the mutations that it applied have higher numbers than this. */
  fromVersion: number;
}

export interface PartLog {
  /** It holds every event from then on, but for those of the last seconds. */
  completeFrom: number;
  /** The time of its newest event, of any table. Later ones may be waiting to be written. */
  writtenUntil: number;
  /** By table id. */
  events: ReadonlyMap<string, PartEvents[]>;
}

export interface Mutation {
  /** Cut to the second. */
  createdAt: number;
  /** False for one that only builds an index, drops a column or the like. */
  changesRows: boolean;
  /** Its block number by partition id. The empty id stands for every partition. */
  blocks: ReadonlyMap<string, number>;
}

/** Rows that reached a source's partition in inserts that failed inside a view. */
export interface FailedPush {
  view: string;
  table: string;
  partitionId: string;
  firstAt: number;
  lastAt: number;
}
