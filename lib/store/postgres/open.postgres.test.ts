import { readdirSync } from 'node:fs';
import path from 'node:path';
import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { failureOf } from '@/lib/api/failure';
import { freePort } from '@/lib/core/free-port';
import { killDuringMigration } from '@/testing/crash/migration';
import { useFolder } from '@/testing/folder';
import { createDatabase, type TestDatabase } from '@/testing/postgres';
import { proxyTo } from '@/testing/postgres-proxy';
import { POSTGRES_PASSWORD } from '@/testing/postgres-server';
import { selfSigned } from '@/testing/tls';
import { closeStore, openStore } from '../open';
import { isStoreDown } from '../outage';
import { store, storeTable } from '../store';
import { parsePostgresUrl } from './address';
import { openPostgres } from './open';

const folderWith = useFolder();
let database: TestDatabase;
beforeAll(async () => void (database = await createDatabase()));
afterEach(closeStore);
afterAll(() => database.drop());

const open = (databaseUrl = database.databaseUrl, secret = database.secret) =>
  openStore('unused', { databaseUrl, secret });
const changed = (parts: Partial<URL>, url = database.databaseUrl) => Object.assign(new URL(url), parts).href;
const lease = (name: string) => ({ data: { name, holder: 'test', expiresAt: new Date(0) } });
const refusalOf = (opening: Promise<unknown>) =>
  opening.then(
    () => 'opened',
    (error: Error) => `${error.name}: ${error.message}`,
  );

/** A client with a pool and a queue of its own, as another server has. */
async function instance(databaseUrl = database.databaseUrl) {
  const client = await openPostgres(parsePostgresUrl(databaseUrl), database.secret);
  onTestFinished(() => client.$disconnect());
  return client;
}

async function sessionsThat(condition: string) {
  const where = `datname = current_database() AND application_name = 'viewkeeper' AND ${condition}`;
  return (await database.rows(`SELECT pid FROM pg_stat_activity WHERE ${where}`)).length;
}

describe('setting up', () => {
  test('two servers that start together make one store, in the schema that is named', async () => {
    const url = changed({ search: 'schema=Team-A' });
    const [first, second] = await Promise.all([instance(url), instance(url)]);
    await first.lease.create(lease('in a schema'));

    expect(await second.lease.count()).toBe(1);
    expect(await database.rows('SELECT name FROM "Team-A"."Lease" EXCEPT SELECT name FROM public."Lease"')).toEqual([
      { name: 'in a schema' },
    ]);
    expect(await database.rows('SELECT name FROM "Team-A"._viewkeeper_migrations ORDER BY name')).toEqual(
      readdirSync('prisma/migrations/postgres').map((name) => ({ name })),
    );
  });

  test('SIGKILL during a migration leaves nothing behind, and the next start makes the store', async () => {
    const databaseUrl = changed({ search: '?schema=killed' });
    expect(await killDuringMigration(databaseUrl)).toBe('SIGKILL');
    expect(await database.rows(`SELECT tablename FROM pg_tables WHERE schemaname = 'killed'`)).toEqual([]);
    await open(databaseUrl);
    expect(await store().lease.create(lease('first'))).toMatchObject({ name: 'first' });
  });

  test("a schema with another program's tables is refused, and left as it is", async () => {
    await database.rows('CREATE SCHEMA shop; CREATE TABLE shop."User" (id int)');

    expect(await refusalOf(open(changed({ search: 'schema=shop' })))).toMatch(
      /belongs to something else.*"User".*\?schema=/,
    );
    expect(await database.rows(`SELECT tablename FROM pg_tables WHERE schemaname = 'shop'`)).toEqual([
      { tablename: 'User' },
    ]);
  });

  test('a store of a newer release is refused', async () => {
    await database.rows(`INSERT INTO _viewkeeper_migrations VALUES ('9999-future.sql')`);
    onTestFinished(
      async () => void (await database.rows(`DELETE FROM _viewkeeper_migrations WHERE name LIKE '9999%'`)),
    );

    expect(await refusalOf(open())).toContain('written by a newer Viewkeeper');
  });

  test('the secret is required and must stay the same, unless the way out is taken', async () => {
    expect(await refusalOf(openStore('unused', { databaseUrl: database.databaseUrl }))).toContain(
      'needs VIEWKEEPER_SECRET',
    );
    const refusal = await refusalOf(open(undefined, 'another'));
    expect(refusal).toContain('VIEWKEEPER_SECRET is not the one');

    const wayOut = /run (.*) in PostgreSQL/.exec(refusal)![1];
    await database.rows(wayOut);
    onTestFinished(async () => void (await database.rows(wayOut)));
    expect(await refusalOf(open(undefined, 'another'))).toBe('opened');
    expect(await refusalOf(open())).toContain('VIEWKEEPER_SECRET is not the one');
  });

  test('a user needs no more than a schema of their own', async () => {
    const username = `${database.name}_user`;
    await database.rows(`CREATE ROLE ${username} LOGIN PASSWORD 'p@ss/w?rd#%'`);
    const url = changed({ username, password: encodeURIComponent('p@ss/w?rd#%'), search: 'schema=own' });
    expect(await refusalOf(open(url))).toMatch(/permission denied.*owner of the database, or of the schema "own"/);

    await database.rows(`CREATE SCHEMA own AUTHORIZATION ${username}`);
    await open(url);
    expect(await store().lease.create(lease('mine'))).toMatchObject({ name: 'mine' });
    expect(await store().$queryRawUnsafe(`SELECT name FROM ${storeTable('Lease')}`)).toEqual([{ name: 'mine' }]);
  });

  test.each<[string, () => Partial<URL> | Promise<Partial<URL>>, RegExp]>([
    ['port', async () => ({ port: String(await freePort()) }), /at 127.0.0.1:\d+ cannot be reached: .*ECONNREFUSED/],
    ['password', () => ({ password: `${POSTGRES_PASSWORD}!` }), /refused the login.*Check the user and password/],
    ['lack of a password', () => ({ password: '' }), /asks for a password/],
    ['database', () => ({ pathname: '/missing' }), /has no database "missing"/],
    ['demand for TLS', () => ({ search: 'sslmode=require' }), /does not offer TLS/],
  ])('a wrong %s is named, and the password is not', async (_, parts, expected) => {
    const refusal = await refusalOf(open(changed(await parts())));

    expect(refusal).toMatch(/^CodedError: /);
    expect(refusal).toMatch(expected);
    expect(refusal).not.toContain(POSTGRES_PASSWORD);
  });

  test('sslmode decides whether the certificate is checked', async () => {
    const tls = selfSigned();
    const { databaseUrl } = await proxyTo(database.databaseUrl, tls);
    const authority = `sslrootcert=${path.join(folderWith({ 'ca.pem': tls.cert }), 'ca.pem')}`;
    const countWith = async (search: string, hostname = '127.0.0.1') =>
      (await instance(changed({ search, hostname }, databaseUrl))).user.count();

    for (const search of ['', 'sslmode=require', `sslmode=verify-full&${authority}`])
      expect(await countWith(search)).toBe(0);
    expect(await countWith(`sslmode=verify-ca&${authority}`, 'localhost')).toBe(0);
    expect(await refusalOf(countWith('sslmode=verify-full'))).toMatch(/is not trusted: self-signed/);
    expect(await refusalOf(countWith(`sslmode=verify-full&${authority}`, 'localhost'))).toMatch(
      /is not trusted: Hostname/,
    );
  });
});

describe('in use', () => {
  test("a single write waits for another server's transaction and sees its rows, while a read goes ahead", async () => {
    const [first, second] = await Promise.all([instance(), instance()]);
    const where = { name: 'in turn' };

    const { deleting } = await first.$transaction(async (transaction) => {
      await transaction.lease.create(lease(where.name));
      const deleting = second.lease.deleteMany({ where }).then(({ count }) => count);
      await expect.poll(() => sessionsThat(`wait_event = 'advisory'`)).toBe(1);
      expect(await second.lease.count({ where })).toBe(0);
      expect(await second.$queryRawUnsafe('\n  SELECT 1 AS one')).toEqual([{ one: 1 }]);
      return { deleting };
    });
    expect(await deleting).toBe(1);
  });

  test('a transaction that swallows a failure is not reported as committed', async () => {
    await open();
    const swallowing = store().$transaction(async (transaction) => {
      await transaction.lease.create(lease('twice'));
      await transaction.lease.create(lease('twice')).catch(() => undefined);
    });

    await expect(swallowing).rejects.toThrow('UniqueConstraintViolation');
    expect(await store().lease.count({ where: { name: 'twice' } })).toBe(0);
  });

  test('text with NUL is read back as it was written', async () => {
    await open();
    const name = 'a\0b\u0001\u0002c\u0001\0';

    expect(await store().lease.create(lease(name))).toMatchObject({ name });
  });

  test('a key that is too long for an index is refused as such', async () => {
    await open();

    await expect(store().lease.create(lease(randomBytes(3000).toString('base64')))).rejects.toMatchObject({
      name: 'CodedError',
      code: 'TOO_LARGE',
    });
  });

  test('a transaction whose session is ended fails whole, and the next one goes ahead', async () => {
    await open();
    const ended = store().$transaction(async (transaction) => {
      await transaction.lease.create(lease('ended'));
      await database.rows(
        `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`,
      );
      await expect.poll(() => sessionsThat('true')).toBe(0);
    });

    await expect(ended).rejects.toSatisfy(isStoreDown);
    expect(await store().lease.create(lease('ended'))).toMatchObject({ name: 'ended' });
  });

  test.each([
    ['disk_full', 'store is full'],
    ['lock_not_available', 'store is locked'],
  ])('%s is named in the answer', async (condition, cause) => {
    await open();
    const raising = store().$executeRawUnsafe(`DO 'BEGIN RAISE ${condition}; END'`);
    expect(await raising.catch(failureOf)).toMatchObject({ status: 503, message: expect.stringContaining(cause) });
  });

  test('while the server is away everything answers 503, and then works again', async () => {
    const proxy = await proxyTo(database.databaseUrl);
    await open(proxy.databaseUrl);
    const work = () =>
      Promise.all(
        [
          store().user.count(),
          store().user.deleteMany(),
          store().$transaction([store().user.deleteMany(), store().user.count()]),
          store().$transaction((transaction) => transaction.user.count()),
        ].map((call) =>
          call.then(
            () => 200,
            (error) => failureOf(error).status,
          ),
        ),
      );
    expect(await work()).toEqual([200, 200, 200, 200]);

    proxy.cut();
    expect(await work()).toEqual([503, 503, 503, 503]);
    await proxy.mend();
    expect(await work()).toEqual([200, 200, 200, 200]);
  });
});
