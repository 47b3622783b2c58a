import { setImmediate } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useStore } from '@/testing/store';
import { isUniqueViolation, store } from './store';
import { writeTogether } from './write-together';

useStore();

const lease = (name: string, holder: string) => ({ name, holder, expiresAt: new Date(0) });
const namesOf = (rows: { name: string }[]) => rows.map(({ name }) => name);

test('a filter takes a list of thousands, also where the statement cannot be split', async () => {
  const names = Array.from({ length: 5000 }, (_, index) => `many ${index}`);
  await store().lease.createMany({ data: names.map((name) => ({ name, holder: 'many', expiresAt: new Date() })) });
  const either = { OR: [{ holder: 'nobody' }, { name: { in: names } }] };

  expect(await store().lease.findMany({ where: either, orderBy: { name: 'asc' } })).toHaveLength(5000);
  expect(await store().lease.count({ where: { holder: 'many', name: { notIn: names.slice(1) } } })).toBe(1);
  expect(await store().lease.deleteMany({ where: either })).toEqual({ count: 5000 });
});

describe('writers', () => {
  test('that read and then write lose no update', async () => {
    const where = { name: 'counter' };
    await store().dashboard.create({ data: { ...where, definition: {}, version: 0 } });
    const increase = () =>
      store().$transaction(async ({ dashboard }) => {
        const { version } = await dashboard.findUniqueOrThrow({ where });
        await setImmediate();
        await dashboard.update({ where, data: { version: version + 1 } });
      });
    const increaseAlone = () => store().dashboard.updateMany({ where, data: { version: { increment: 1 } } });

    await Promise.all(Array.from({ length: 15 }, () => [increase(), increaseAlone()]).flat());
    expect(await store().dashboard.findUnique({ where })).toMatchObject({ version: 30 });
  });

  test('leave nothing of a write that was still under way when its transaction failed', async () => {
    const sessions = { create: ['x', 'y'].map((id) => ({ id, token: id, expiresAt: new Date() })) };
    const data = { id: 'late', name: 'Late', email: 'late@team.test', sessions };
    const pending: Promise<unknown>[] = [];
    const failing = store().$transaction(async (transaction) => {
      const where = { name: 'nothing' };
      const writes = [
        transaction.user.create({ data }),
        transaction.lease.upsert({ where, create: lease(where.name, 'late'), update: {} }),
      ];
      pending.push(Promise.allSettled(writes));
      await transaction.user.count();
      throw new Error('refused');
    });

    await expect(failing).rejects.toThrow('refused');
    await Promise.all(pending);
    expect([
      await store().user.count({ where: { id: 'late' } }),
      await store().lease.count({ where: { holder: 'late' } }),
    ]).toEqual([0, 0]);
  });

  test('leave nothing of a transaction that repeats a key, and the next one goes ahead', async () => {
    const create = (name: string) => store().lease.create({ data: lease(name, 'repeated') });
    await create('taken');

    await expect(store().$transaction([create('undone'), create('taken')])).rejects.toSatisfy(isUniqueViolation);
    await create('next');
    const rows = await store().lease.findMany({ where: { holder: 'repeated' } });
    expect(namesOf(rows).sort()).toEqual(['next', 'taken']);
  });

  test('that write together do so in order, and all or not at all', async () => {
    const where = { holder: 'together' };
    const replace = (...names: string[]) =>
      writeTogether((tx) => [
        tx.lease.deleteMany({ where }),
        tx.lease.createMany({ data: names.map((name) => lease(name, 'together')) }),
      ]);
    await replace('first');
    await replace('second');

    await expect(replace('twice', 'twice')).rejects.toSatisfy(isUniqueViolation);
    expect(namesOf(await store().lease.findMany({ where }))).toEqual(['second']);
  });
});

describe('values', () => {
  async function stored(data: { definition?: object; version?: number; updatedAt?: Date }) {
    await store().dashboard.deleteMany({ where: { name: 'values' } });
    await store().dashboard.create({ data: { name: 'values', definition: {}, version: 1, ...data } });
    return store().dashboard.findUniqueOrThrow({ where: { name: 'values' } });
  }

  test('JSON keeps the order of its keys, and any character', async () => {
    const text = '{"zebra":{"long key":1,"b":[0.1,1e+21,9007199254740991],"a":null},"ant":"a\\u0000b\\u0001\\u0002😀"}';

    expect(JSON.stringify((await stored({ definition: JSON.parse(text) })).definition)).toBe(text);
  });

  test('a whole number has more than 32 bits, also in a filter and a sum', async () => {
    const version = 2 ** 40;

    expect(await stored({ version })).toMatchObject({ version });
    const { _sum } = await store().dashboard.aggregate({
      where: { version: { gte: version } },
      _sum: { version: true },
    });
    expect(_sum).toEqual({ version });
  });

  test.each([NaN, Infinity])('%s is refused', async (readRows) => {
    await expect(store().run.updateMany({ data: { readRows } })).rejects.toThrow('Only finite numbers');
  });

  test('a time keeps its milliseconds, and a filter may name one in the year 0', async () => {
    const updatedAt = new Date('2026-03-29T02:30:00.123Z');

    expect(await stored({ updatedAt })).toMatchObject({ updatedAt });
    const between = { gt: new Date('0000-01-01T00:00:00Z'), lte: updatedAt };
    expect(await store().dashboard.count({ where: { name: 'values', updatedAt: between } })).toBe(1);
  });

  test('names that differ only in control characters are told apart', async () => {
    const names = ['n\0a', 'n\0b', 'n\u0001\u0002a', 'n\u0001'];
    await store().lease.createMany({ data: names.map((name) => lease(name, 'control')) });

    for (const name of names) expect(await store().lease.count({ where: { name } })).toBe(1);
  });
});

describe('text', () => {
  async function among(names: string[]) {
    onTestFinished(async () => void (await store().lease.deleteMany({ where: { holder: 'text' } })));
    await store().lease.createMany({ data: names.map((name) => lease(name, 'text')) });
    return async (name: object) =>
      namesOf(await store().lease.findMany({ where: { holder: 'text', name }, orderBy: { name: 'asc' } }));
  }

  test('sorts and compares by its bytes', async () => {
    const find = await among(['a_b', 'é', 'ab', 'Z', 'a.c', 'f']);

    expect(await find({})).toEqual(['Z', 'a.c', 'a_b', 'ab', 'f', 'é']);
    expect(await find({ gt: 'ab' })).toEqual(['f', 'é']);
  });

  test('is searched without regard to case, and a backslash is an ordinary character', async () => {
    const find = await among(['Orders', 'c:\\temp', 'c:temp']);

    expect(await find({ contains: 'ORDER' })).toEqual(['Orders']);
    expect(await find({ contains: ':\\t' })).toEqual(['c:\\temp']);
  });
});

test('rows keep their places when one is updated, also in a relation and among ties', async () => {
  const now = new Date();
  const tokens = ['a', 'b', 'c'].map((id) => ({ id, token: id, expiresAt: now }));
  await store().user.create({ data: { id: 'u', name: 'U', email: 'u@team.test', sessions: { create: tokens } } });
  await store().session.update({ where: { id: 'a' }, data: { userAgent: 'moved' } });

  const lists = [
    await store().session.findMany(),
    await store().session.findMany({ orderBy: { expiresAt: 'asc' } }),
    (await store().user.findFirstOrThrow({ include: { sessions: true } })).sessions,
  ];
  expect(lists.map((rows) => rows.map(({ id }) => id).join(''))).toEqual(['abc', 'abc', 'abc']);
});
