export const LOCKED =
  "Viewkeeper's store is locked by another process, so nothing can be saved. End whatever holds a transaction open on viewkeeper.db in the data folder.";
const DAMAGED =
  "Viewkeeper's store is damaged: viewkeeper.db in the data folder is not a sound SQLite database. Restore a backup.";
const NOT_WRITABLE =
  "Viewkeeper's store cannot be written. Let Viewkeeper's user write to the data folder and the files in it.";

/** By SQLite's primary result code. */
const CAUSES = new Map([
  [5, LOCKED],
  [8, NOT_WRITABLE],
  [
    10,
    "Viewkeeper's store cannot be written: its disk is full or failing, or a limit on file size is reached. Make room in the data folder.",
  ],
  [11, DAMAGED],
  [13, "Viewkeeper's store is full, so nothing can be saved. Make room on the disk of the data folder."],
  [14, NOT_WRITABLE],
  [26, DAMAGED],
]);

interface Failure {
  rawCode?: number;
  /** Prisma's adapter wraps the driver's errors, except those of a commit. */
  cause?: { originalCode?: string };
}

/** Null if the statement is at fault, and not the file. */
export function explainSqlite(error: unknown): string | null {
  const { rawCode, cause } = error as Failure;
  return CAUSES.get(Number(rawCode ?? cause?.originalCode) & 0xff) ?? null;
}
