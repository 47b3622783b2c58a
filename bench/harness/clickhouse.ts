import { randomBytes } from 'node:crypto';
import { startEmbedded } from '@/lib/embedded/start';
import { send } from './http';

export type Settings = Readonly<Record<string, string | number>>;

/** The embedded ClickHouse, with a bare HTTP client for hand-written SQL. */
export interface ClickHouse {
  url: string;
  username: string;
  password: string;
  pid: number | undefined;
  /** The answer as the server sent it. */
  run: (statement: string, settings?: Settings) => Promise<string>;
  rows: <T = Record<string, unknown>>(select: string, settings?: Settings) => Promise<T[]>;
  /** The single number that a SELECT gives. */
  number: (select: string) => Promise<number>;
  stop: () => Promise<void>;
}

export async function startClickHouse(dir: string): Promise<ClickHouse> {
  const [username, password] = ['bench', randomBytes(16).toString('hex')];
  const { url, pid, stop } = await startEmbedded({ dir, users: { [username]: { password } } });
  const run: ClickHouse['run'] = (statement, settings = {}) => {
    const address = new URL(url);
    for (const [name, value] of Object.entries(settings)) address.searchParams.set(name, String(value));
    return send('POST', address, { 'x-clickhouse-user': username, 'x-clickhouse-key': password }, statement);
  };
  const rows = async <T>(select: string, settings?: Settings): Promise<T[]> => {
    const lines = (await run(select, { ...settings, default_format: 'JSONEachRow' })).split('\n');
    return lines.filter((line) => line !== '').map((line) => JSON.parse(line) as T);
  };
  const number = async (select: string): Promise<number> => {
    const answer = await run(select);
    const value = answer.trim() === '' ? NaN : Number(answer);
    if (Number.isNaN(value)) throw new Error(`"${select}" gave no single number: ${answer.slice(0, 200)}`);
    return value;
  };
  return { url, username, password, pid, run, rows, number, stop };
}
