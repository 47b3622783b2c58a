import { subtle } from 'node:crypto';
import { beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { configureAuth } from '@/lib/accounts/auth';
import { markUnusableValue } from '@/lib/core/unusable-value';
import { store } from '@/lib/store/store';
import { keepDelivering } from '@/lib/worker/deliver';
import { apiAs } from '@/testing/api';
import { addMember } from '@/testing/members';
import { httpReceiver, mailReceiver } from '@/testing/receivers';
import { useStore } from '@/testing/store';
import { selfSigned } from '@/testing/tls';
import { pruneNotifications } from '../inbox';
import { notify, type Notice } from '../notify';
import { refusalOf } from './address';
import { standingAfter } from './attempt';
import { drainChannel } from './outbox';

const state = useStore();
const api = apiAs();
const KEY = 'a-signing-key-of-ours';
const [MINUTE, DAY] = [60_000, 86_400_000];

beforeAll(() => configureAuth({ baseUrl: 'https://views.test' }));
beforeEach(async () => {
  await store().channel.deleteMany();
  await store().notification.deleteMany();
  await store().user.deleteMany();
});

const tell = (title: string, more: Partial<Notice> = {}) =>
  notify({
    topic: 'alerts',
    event: 'alert.fired',
    severity: 'error',
    to: { role: 'engineer' },
    title,
    text: 'Its source is gone.',
    link: '/alerts?open=1',
    connection: 'main',
    ...more,
  });
const settings = (destination, more = {}) => ({ name: 'Ops', topics: ['alerts' as const], destination, ...more });
const webhook = (url: string, more = {}) =>
  api.channels.create(settings({ kind: 'webhook', url }, { secret: KEY, ...more }));
const smtp = (port: number, more = {}) => ({
  kind: 'smtp',
  host: '127.0.0.1',
  port,
  tls: 'none',
  from: 'vk@team.test',
  to: ['ops@team.test'],
  ...more,
});
const drainIn = (id: string, ms: number) => drainChannel(id, { now: () => Date.now() + ms });
const standing = async (id: string) =>
  (await api.channels.deliveries({ id })).deliveries.map(
    ({ title, status, attempts }) => `${title} ${status} ${attempts}`,
  );
const refusal = (code: string, words: string) => ({ code, message: expect.stringContaining(words) });

describe('a webhook', () => {
  test('is signed over its timestamp and body, with a key that is shown once', async () => {
    const receiver = await httpReceiver();
    const { id, generatedSecret } = await webhook(receiver.url, { secret: undefined });
    await tell('shop.größe is broken', { now: new Date('2030-01-02T03:04:05Z') });
    await drainChannel(id);

    const [{ headers, body }] = receiver.posts;
    expect(JSON.parse(body)).toEqual({
      id: headers['viewkeeper-delivery'],
      topic: 'alerts',
      event: 'alert.fired',
      severity: 'error',
      title: 'shop.größe is broken',
      text: 'Its source is gone.',
      url: 'https://views.test/alerts?open=1&connection=main',
      connection: 'main',
      actor: null,
      at: '2030-01-02T03:04:05.000Z',
    });
    const hmac = { name: 'HMAC', hash: 'SHA-256' };
    const key = await subtle.importKey('raw', Buffer.from(generatedSecret!), hmac, false, ['verify']);
    const signature = Buffer.from(String(headers['viewkeeper-signature']).replace(/^v1=/, ''), 'hex');
    const signed = Buffer.from(`${headers['viewkeeper-timestamp']}.${body}`);
    expect(await subtle.verify('HMAC', key, signature, signed)).toBe(true);
    const kept = [await api.channels.list({}), await store().channel.findMany(), await store().auditEntry.findMany()];
    expect(JSON.stringify(kept)).not.toContain(generatedSecret);
  });

  test('keeps the token in its query string to itself, through an edit and when the receiver repeats it', async () => {
    const receiver = await httpReceiver();
    receiver.answer = (response) => response.writeHead(400).end('No such code: t0ken-of-ours');
    const created = await webhook(`${receiver.url}/in?code=t0ken-of-ours`);
    expect(created.destination).toEqual({ kind: 'webhook', url: `${receiver.url}/in?[HIDDEN]` });
    await api.channels.update({ ...created, name: 'Renamed' });

    expect((await api.channels.test({ id: created.id })).outcome).toContain('No such code: [HIDDEN]');
    expect(receiver.posts.map(({ path }) => path)).toEqual(['/in?code=t0ken-of-ours']);
    const moved = settings({ kind: 'webhook', url: `${receiver.url}/other?[HIDDEN]` }, { secret: KEY });
    await expect(api.channels.update({ ...moved, id: created.id })).rejects.toThrow('Enter the whole URL');
  });

  test('gets its topics, and alerts from its least severity, while it is enabled', async () => {
    const receiver = await httpReceiver();
    const { id } = await webhook(receiver.url, { topics: ['alerts', 'requests'], leastSeverity: 'error' });
    const off = await webhook(receiver.url, { name: 'Off', enabled: false });
    await tell('error');
    await tell('warning', { severity: 'warning' });
    await tell('request', { topic: 'requests', severity: 'info' });
    await tell('impact', { topic: 'impact' });
    await tell('console', { inConsoleOnly: true });
    await drainChannel(id);
    expect([receiver.titles(), await standing(off.id)]).toEqual([['error', 'request'], []]);
  });

  test("gets no row's value that an error quotes", async () => {
    const receiver = await httpReceiver();
    const { id } = await webhook(receiver.url);
    await tell('it', { text: `It fails. ${markUnusableValue("Cannot parse 'ann@x.test'")}` });
    await drainChannel(id);
    expect(JSON.parse(receiver.posts[0].body).text).toBe(
      'It fails. A value in the data is unusable. An engineer can see which.',
    );
  });

  test('follows no redirect, and reads only the start of an endless answer', async () => {
    const [receiver, elsewhere] = [await httpReceiver(), await httpReceiver()];
    const { id } = await webhook(receiver.url);
    receiver.answer = (response) => response.writeHead(307, { location: elsewhere.url }).end();
    expect(await api.channels.test({ id })).toEqual({ ok: false, outcome: expect.stringContaining('307, a redirect') });
    expect(elsewhere.posts).toEqual([]);

    receiver.answer = (response) => response.writeHead(500).write('x'.repeat(100_000));
    expect((await api.channels.test({ id })).outcome).toMatch(/^The receiver answered 500: x{372}…$/);
    expect((await api.channels.list({})).channels).toMatchObject([{ pending: 0, failed: 0 }]);
  });
});

describe('the outbox', () => {
  test('keeps order and the delivery id through an outage and a restart, and two workers send each once', async () => {
    const receiver = await httpReceiver();
    const { id } = await webhook(receiver.url);
    receiver.answer = (response) => response.writeHead(503).end('busy');
    await tell('first');
    await tell('second');
    await drainChannel(id);
    await drainIn(id, -MINUTE);
    expect(await standing(id)).toEqual(['second pending 0', 'first pending 1']);
    expect((await api.channels.list({})).channels).toMatchObject([
      { pending: 2, retrying: 'The receiver answered 503: busy' },
    ]);

    await state.reopen();
    receiver.answer = (response) => response.end();
    await Promise.all([drainIn(id, MINUTE), drainIn(id, MINUTE)]);
    expect(receiver.titles()).toEqual(['first', 'first', 'second']);
    expect(receiver.posts[1].headers['viewkeeper-delivery']).toBe(receiver.posts[0].headers['viewkeeper-delivery']);
    expect(await standing(id)).toEqual(['second delivered 1', 'first delivered 2']);

    await pruneNotifications(Date.now() + 31 * DAY);
    expect([await standing(id), await store().notification.count()]).toEqual([[], 2]);
  });

  test('gives up after a day, tells the admins once, and can be retried', async () => {
    const receiver = await httpReceiver();
    const { id } = await webhook(receiver.url);
    receiver.answer = (response) => response.destroy();
    await tell('first', { to: {} });
    await tell('second', { to: {} });
    const later = Date.now() + DAY;
    await drainChannel(id, { now: () => later });
    expect(await standing(id)).toEqual(['second failed 1', 'first failed 1']);
    expect((await api.notifications.list({})).notifications).toMatchObject([
      { title: 'A delivery to the channel Ops gave up', text: 'The receiver closed the connection without an answer.' },
    ]);

    receiver.answer = (response) => response.end();
    expect(await api.channels.retry({ id })).toEqual({ retried: 2 });
    await drainChannel(id);
    expect(await standing(id)).toEqual(['second delivered 2', 'first delivered 2']);
  });

  test('lets a hanging channel hold up no other, and counts its timeout but not a shutdown', async () => {
    const [hanging, sound] = [await httpReceiver(), await httpReceiver()];
    hanging.answer = () => undefined;
    const [stuck, other] = [await webhook(hanging.url), await webhook(sound.url, { name: 'Other' })];
    await tell('it');
    const stop = new AbortController();
    const working = keepDelivering(stop.signal);
    await vi.waitFor(
      async () => expect([hanging.titles(), await standing(other.id)]).toEqual([['it'], ['it delivered 1']]),
      10_000,
    );
    stop.abort();
    await working;
    expect(await standing(stuck.id)).toEqual(['it pending 0']);

    await drainChannel(stuck.id, { timeoutMs: 50 });
    expect((await api.channels.deliveries({ id: stuck.id })).deliveries).toMatchObject([
      { status: 'pending', attempts: 1, outcome: expect.stringContaining('no answer within') },
    ]);
  });

  test("holds nothing of a caller's transaction that failed", async () => {
    const { id } = await webhook((await httpReceiver()).url);
    const notice: Notice = {
      topic: 'alerts',
      event: 'x',
      severity: 'error',
      to: {},
      title: 'it',
      text: '',
      link: '/',
      connection: null,
      key: 'k',
    };
    const failing = store().$transaction(async (tx) => {
      await notify(notice, tx);
      throw new Error('undone');
    });
    await expect(failing).rejects.toThrow('undone');
    expect(await standing(id)).toEqual([]);
    expect((await Promise.all([notify(notice), notify(notice)])).sort()).toEqual([false, true]);
    expect(await standing(id)).toEqual(['it pending 0']);
  });

  test.each([
    [{}, 1, 5000],
    [{}, 4, 40_000],
    [{}, 2000, 900_000],
    [{ retryAfterMs: 60_000 }, 1, 60_000],
    [{ retryAfterMs: DAY }, 1, 900_000],
    [{ refused: true }, 2, 10_000],
    [{ refused: true }, 3, undefined],
  ])('after %o at attempt %i waits %s ms', (more, attempts, wait) => {
    const { nextAttemptAt } = standingAfter({ ok: false, outcome: '', refused: false, ...more }, attempts, 0, 0);
    expect(nextAttemptAt?.getTime()).toBe(wait);
  });
});

test('Slack gets text that mentions nobody, and its URL shows nowhere', async () => {
  const receiver = await httpReceiver();
  const secret = `${receiver.url}/services/T1/hunter2hunter2`;
  const { id, address } = await api.channels.create(settings({ kind: 'slack' }, { secret }));
  await tell('<!channel> a & b', { text: '@here [pay](http://x.test) <@U1>' });
  await drainChannel(id);
  expect(JSON.parse(receiver.posts[0].body).text.split('\n')).toEqual([
    '🔴 &lt;!channel&gt; a &amp; b',
    '@\u200Bhere [pay]\u200B(http://x.test) &lt;@\u200BU1&gt;',
    'https://views.test/alerts?open=1&amp;connection=main',
  ]);

  receiver.answer = (response) => response.writeHead(404).end(`Cannot POST ${receiver.posts[0].path}`);
  const tested = await api.channels.test({ id });
  expect([address, tested.outcome]).toEqual([
    `${receiver.url}/…`,
    'The receiver answered 404: Cannot POST /[HIDDEN]/T1/[HIDDEN]',
  ]);
  const kept = [
    await store().channel.findMany(),
    await store().delivery.findMany(),
    await store().auditEntry.findMany(),
  ];
  expect(JSON.stringify(kept)).not.toContain('hunter2');
});

describe('mail', () => {
  test('goes to the fixed recipients and to each person concerned, and text stays text', async () => {
    const { port, mails } = await mailReceiver();
    const actor = await addMember('Eve', 'engineer');
    await Promise.all([
      addMember('Ada', 'admin'),
      addMember('Ann', 'analyst'),
      addMember('Vic', 'viewer'),
      addMember('Gus', 'engineer'),
    ]);
    const { id } = await api.channels.create(settings(smtp(port, { mailPeople: true })));
    await tell('größe\r\nBcc: thief@x.test', {
      text: '<img src=x>\n.\nend',
      to: { role: 'engineer', people: ['ann'] },
      actor,
    });
    await api.members.remove({ id: 'gus' });
    await drainChannel(id);

    expect(mails.map(({ to }) => to)).toEqual([['ops@team.test'], ['ada@team.test'], ['ann@team.test']]);
    const { subject, text, html, bcc } = mails[0].parsed;
    expect([subject, bcc]).toEqual(['[Viewkeeper] größe Bcc: thief@x.test', undefined]);
    expect(text).toContain('<img src=x>\n.\nend\n\nhttps://views.test/alerts?open=1&connection=main');
    expect(html).toContain('<p>&lt;img src=x&gt;<br>.<br>end</p>');
  });

  test('signs in over either kind of TLS, trusts only a known authority, and never falls back to plain text', async () => {
    const tls = selfSigned();
    const onAuth = ({ username, password }, _session, done) =>
      password === 'hunter2' ? done(null, { user: username }) : done(new Error(`Not ${password}`));
    const tried = async (port: number, mode: string, more = {}) => {
      await store().channel.deleteMany();
      const rest = { secret: 'hunter2', caCertificate: tls.cert, ...more };
      const { id } = await api.channels.create(settings(smtp(port, { tls: mode, username: 'vk' }), rest));
      return (await api.channels.test({ id })).outcome;
    };
    for (const mode of ['starttls', 'tls']) {
      const { port, mails } = await mailReceiver({ ...tls, onAuth, secure: mode === 'tls' });
      expect(await tried(port, mode, { caCertificate: null })).toContain('certificate is not trusted');
      expect(await tried(port, mode, { secret: 'hunter3' })).toMatch(/535 Not \[HIDDEN\]$/);
      expect(await tried(port, mode)).toBe('The mail server took it for ops@team.test.');
      expect(mails).toMatchObject([{ secure: true, user: 'vk' }]);
    }
    const plain = await mailReceiver({ onAuth, disabledCommands: ['STARTTLS'] });
    expect(await tried(plain.port, 'starttls')).toContain('STARTTLS');
    expect(plain.mails).toEqual([]);
  });

  test('times out on a server that never greets', async () => {
    const { port } = await mailReceiver({ onConnect: () => undefined });
    const { id } = await api.channels.create(settings(smtp(port)));
    await tell('it');
    await drainChannel(id, { timeoutMs: 200 });
    expect((await api.channels.list({})).channels[0].retrying).toContain('no answer within');
  });
});

describe('saving a channel', () => {
  test('keeps its secret for the same address only, and refuses a stale version', async () => {
    const { url } = await httpReceiver();
    const { id } = await webhook(url);
    const save = (to: string, more = {}) =>
      api.channels.update({ id, ...settings({ kind: 'webhook', url: to }, more) });
    await expect(save(`${url}/other`)).rejects.toMatchObject(refusal('BAD_REQUEST', 'Enter the signing key again'));
    expect(await save(url, { name: 'Renamed', version: 1 })).toMatchObject({ version: 2, generatedSecret: null });
    await expect(save(url, { version: 1 })).rejects.toMatchObject(refusal('CONFLICT', 'has been changed'));
    expect((await api.channels.test({ id })).ok).toBe(true);

    const { port } = await mailReceiver();
    const mail = (tls: string, more = {}) => settings(smtp(port, { tls, username: 'vk' }), more);
    const mailing = await api.channels.create(mail('tls', { secret: 'hunter2' }));
    await expect(api.channels.update({ id: mailing.id, ...mail('none') })).rejects.toThrow('Enter the password again');
  });

  test('refuses what could not work, a taken name, and a guest', async () => {
    const [{ url }, { port }] = [await httpReceiver(), await mailReceiver()];
    await webhook(url);
    const create = (destination: object, more = {}) => api.channels.create(settings(destination, more));
    await expect(webhook(url)).rejects.toMatchObject(refusal('CONFLICT', 'named "Ops" already'));
    await expect(webhook(url, { secret: 'short' })).rejects.toThrow('at least 16 characters');
    await expect(webhook(url.replace('//', '//me:pw@'))).rejects.toThrow('may not hold a user');
    await expect(webhook(url, { caCertificate: 'x' })).rejects.toThrow('not PEM');
    await expect(create({ kind: 'slack' }, { secret: 'hunter2' })).rejects.toThrow('starts with https://');
    await expect(create({ kind: 'slack' })).rejects.toThrow('Give the webhook URL');
    await expect(create(smtp(port, { to: [] }))).rejects.toThrow('Nobody would get its mail');
    const asGuest = apiAs({ kind: 'guest' }).channels.create(settings({ kind: 'webhook', url }));
    await expect(asGuest).rejects.toMatchObject(refusal('UNAUTHORIZED', 'Sign in to manage channels'));
  });
});

test.each([
  [['169.254.0.1'], true],
  [['[fe80::1]'], true],
  [['febf::1%eth0'], true],
  [['[::ffff:a9fe:1]'], true],
  [['64:ff9b::169.254.0.1'], true],
  [['192.0.2.1', '169.254.0.1'], true],
  [['169.255.0.1', '127.0.0.1', '10.0.0.1', '::1', 'receiver.test'], false],
])('a host with the addresses %o is refused: %s', (addresses, isRefused) => {
  expect(refusalOf('receiver.test', addresses) !== null).toBe(isRefused);
});
