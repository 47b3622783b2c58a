import { freeName } from './free-name';

/** A file outlives the message about it, so one that was cut says so in its name. */
export function csvFileName(title: string, cutAt: number | null): string {
  return `${freeName(title, [])}${cutAt === null ? '' : `-first-${cutAt}-rows`}.csv`;
}
