import { Sqlite3Transaction } from '@libsql/client/sqlite3';
import pg from 'pg';
import { migrate } from '@/lib/store/migrate';
import { parsePostgresUrl } from '@/lib/store/postgres/address';
import { preparePostgres } from '@/lib/store/postgres/prepare';

// Upgrades a store, and dies by SIGKILL when a migration has run and is about to be recorded.
const [url = ''] = process.argv.slice(2);

function dieBeforeRecording(target: object, method: string) {
  const original = Reflect.get(target, method);
  Reflect.set(target, method, function (this: unknown, ...values: unknown[]) {
    if (/INSERT INTO \W*\w*_migrations/.test(JSON.stringify(values[0]))) process.kill(process.pid, 'SIGKILL');
    return original.apply(this, values);
  });
}

dieBeforeRecording(Sqlite3Transaction.prototype, 'execute');
dieBeforeRecording(pg.Client.prototype, 'query');
await (url.startsWith('file:') ? migrate(url) : preparePostgres(parsePostgresUrl(url), 'secret'));
