import { AsyncLocalStorage } from 'node:async_hooks';
import { crc32 } from 'node:zlib';
import { unique } from '@/lib/core/collections';
import { isCodedError } from '@/lib/core/errors';
import { shared } from '@/lib/core/shared';
import { param, sql, type Sql } from '@/lib/sql/template';
import type { Notice, Section } from '../snapshot';
import { isServerTrouble } from './errors';

type Listener = (error: Error) => void;

const listeners = (): AsyncLocalStorage<Listener> => shared('skipped-read-listeners', () => new AsyncLocalStorage());

/** Tells `listener` of each read inside `work` that was done without, and that may succeed another time. */
export function watchSkippedReads<T>(listener: Listener, work: () => T): T {
  return listeners().run(listener, work);
}

export function noteSkippedRead(error: Error): void {
  if (isServerTrouble(error) || isCodedError(error, 'WAREHOUSE_UNREACHABLE')) listeners().getStore()?.(error);
}

/** Reads something that a scan can do without. Only a warehouse that does not answer is an error. */
export async function readSection<T>(read: () => Promise<T>, explain: (error: Error) => Notice): Promise<Section<T>> {
  try {
    return { ok: true, value: await read() };
  } catch (error) {
    if (!isAnswer(error)) throw error;
    noteSkippedRead(error);
    return { ok: false, notice: explain(error) };
  }
}

/** The same where another part of the scan gives the notice. */
export async function unlessRefused<T>(reading: Promise<T>): Promise<T | null> {
  try {
    return await reading;
  } catch (error) {
    if (!isAnswer(error)) throw error;
    noteSkippedRead(error);
    return null;
  }
}

function isAnswer(error: unknown): error is Error {
  return isCodedError(error, 'WAREHOUSE_DENIED', 'WAREHOUSE_READONLY', 'WAREHOUSE_ERROR');
}

/** Thousands of names overflow a request's field, and their checksums do not. Others may match too: the caller picks. */
export function probablyOneOf(text: Sql, values: readonly string[]): Sql {
  return sql`CRC32(${text}) IN ${param(unique(values.map((value) => crc32(value))), 'Array(UInt32)')}`;
}

/** A DateTime as milliseconds since the epoch. Every server prints a Float64 unquoted. */
export function millis(time: Sql): Sql {
  return sql`toUnixTimestamp(${time}) * 1e3`;
}

/** The same of a DateTime64(6), with its microseconds as a fraction. */
export function preciseMillis(time: Sql): Sql {
  return sql`toUnixTimestamp64Micro(${time}) / 1e3`;
}

/** Keeps to a log's rows from `from` on, in the terms of its partition and sorting keys. */
export function loggedSince(from: number): Sql {
  const time = sql`toDateTime(${param(Math.floor(from / 1000), 'UInt32')})`;
  return sql`event_date >= toDate(${time}) - 1 AND event_time >= ${time}`;
}
