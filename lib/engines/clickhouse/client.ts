import { randomUUID } from 'node:crypto';
import { ClickHouseLogLevel, createClient, parseError, type BaseQueryParams } from '@clickhouse/client';
import pLimit from 'p-limit';
import { CodedError } from '@/lib/core/errors';
import { literal, render, sql, type Sql } from '@/lib/sql/template';
import {
  queryIdPrefix,
  type CommandResult,
  type Endpoint,
  type QueryOptions,
  type QueryResult,
  type QueryStats,
  type Session,
  type Warehouse,
} from '../warehouse';
import { cachedDialect } from '../bytehouse/detect';
import { announceCommand } from '../sent-commands';
import { cutOff, explainFailure, serverCodeOf } from './errors';
import { inTurn } from './in-turn';
import { NodeRouter } from './node-router';
import { PROFILE_QUERY, profileOf, settingsFor, type Profile, type ProfileRow } from './profile';
import { NODE } from './same-node';
import { unlessRefused } from './section';
import { assertWhole, LIMIT_PROBE } from './whole-answer';

const DEFAULT_TIMEOUT_SECONDS = 60;
const DEFAULT_CONCURRENCY = 8;
const SHORT_TIMEOUT_SECONDS = 10;
const PROFILE_LIFE_MS = 60_000;
const UNKNOWN_QUERY_PARAMETER = 456;
/** Unless this is over 1 MiB, the server holds even the smallest answer back in a temporary file. */
const ANSWER_MEMORY_BYTES = 4 * 1024 ** 2;
// A read can then write nothing whatever its text, and stops when Viewkeeper hangs up or dies.
const READ_SETTINGS = { readonly: 2, cancel_http_readonly_queries_on_client_close: 1 };

const cancelled = (): CodedError => new CodedError('CANCELLED', 'The query was cancelled.');

interface JsonAnswer<Row> {
  meta: { name: string; type: string }[];
  data: Row[];
  statistics?: { rows_read: number; bytes_read: number };
  exception?: string;
}

type Call = BaseQueryParams & { query: string; query_id: string };

export function connectClickHouse(endpoint: Endpoint): Warehouse {
  const concurrency = endpoint.maxConcurrentQueries ?? DEFAULT_CONCURRENCY;
  const address = new URL(endpoint.url);
  const client = createClient({
    url: address.origin,
    pathname: address.pathname === '/' ? undefined : address.pathname,
    username: endpoint.username,
    password: endpoint.password,
    application: 'viewkeeper',
    max_open_connections: concurrency + 1,
    // Each query has its own deadline; this one only has to stay out of the way.
    request_timeout: 2 ** 31 - 1,
    log: { level: ClickHouseLogLevel.OFF },
    tls: endpoint.caCertificate ? { ca_cert: Buffer.from(endpoint.caCertificate) } : undefined,
  });
  const limit = pLimit(concurrency);
  const router = new NodeRouter(readNode);
  let cachedProfile: { profile: Promise<Profile>; expiresAt: number } | undefined;

  async function attempt<T>(
    statement: Sql,
    options: QueryOptions,
    send: (call: Call) => Promise<T>,
    session?: Session,
  ): Promise<T> {
    const seconds = options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
    // The margin lets the server's own, clearer, timeout come first.
    const deadline = AbortSignal.timeout((seconds + 2) * 1000);
    const signal = options.signal ? AbortSignal.any([options.signal, deadline]) : deadline;
    const { text, params } = render(statement);
    const queryId = queryIdPrefix(options.purpose) + (options.querySuffix ?? randomUUID());
    if (signal.aborted) throw cancelled();
    try {
      return await send({
        query: text,
        query_params: params,
        query_id: queryId,
        // Without waiting, a failure after the headers were sent passes for success, or for a lost connection.
        clickhouse_settings: {
          ...options.settings,
          wait_end_of_query: 1,
          buffer_size: String(ANSWER_MEMORY_BYTES),
          ...(session?.mustExist && { session_check: 1 }),
        },
        session_id: session?.id,
        abort_signal: signal,
        use_multipart_params_auto: true,
      });
    } catch (error) {
      if (options.signal?.aborted) {
        kill(queryId);
        throw cancelled();
      }
      if (deadline.aborted) {
        const message = `${endpoint.url} did not answer within ${seconds} seconds. Check the address, any firewall, and the server's load.`;
        throw new CodedError('WAREHOUSE_UNREACHABLE', message);
      }
      throw explainFailure(error, endpoint);
    }
  }

  /** Hanging up stops neither a write nor a `readonly=1` user's query. A user who may not kill has the timeout. */
  function kill(queryId: string): void {
    const statement = sql`KILL QUERY WHERE query_id = ${literal(queryId)} ASYNC`;
    const options = { purpose: 'action', timeoutSeconds: SHORT_TIMEOUT_SECONDS } as const;
    router.send((session) => attempt(statement, options, execute, session)).catch(() => undefined);
  }

  async function select<Row>(call: Call): Promise<QueryResult<Row>> {
    const startedAt = performance.now();
    const response = await client.query({ ...call, format: 'JSON' }).catch((error: unknown) => {
      // Long parameters go as a form, in which ClickHouse 21.8 and its forks do not look for them.
      if (serverCodeOf(error) !== UNKNOWN_QUERY_PARAMETER) throw error;
      return client.query({ ...call, format: 'JSON', use_multipart_params_auto: false });
    });
    const answer = await response
      .text()
      .then(readAnswer<Row>)
      .catch((error: unknown) => {
        const isClickHouse = 'x-clickhouse-query-id' in response.response_headers;
        throw isClickHouse && serverCodeOf(error) === null ? cutOff(endpoint.url, call.query_id, error) : error;
      });
    const [, memory] = /"memory_usage":"(\d+)"/.exec(String(response.response_headers['x-clickhouse-summary'])) ?? [];
    return {
      rows: answer.data,
      columns: answer.meta,
      headers: response.response_headers,
      queryId: call.query_id,
      elapsedMs: performance.now() - startedAt,
      readRows: answer.statistics?.rows_read ?? 0,
      readBytes: answer.statistics?.bytes_read ?? 0,
      memoryBytes: memory === undefined ? undefined : Number(memory),
    };
  }

  async function execute(call: Call): Promise<CommandResult> {
    const startedAt = performance.now();
    const { summary } = await client.command(call);
    const memory = (summary as { memory_usage?: string } | undefined)?.memory_usage;
    return {
      queryId: call.query_id,
      elapsedMs: performance.now() - startedAt,
      readRows: Number(summary?.read_rows ?? 0),
      readBytes: Number(summary?.read_bytes ?? 0),
      writtenRows: Number(summary?.written_rows ?? 0),
      memoryBytes: memory === undefined ? null : Number(memory),
    };
  }

  async function readNode(session: Session): Promise<string> {
    const options = { purpose: 'check', timeoutSeconds: SHORT_TIMEOUT_SECONDS } as const;
    const { rows } = await attempt(sql`SELECT ${NODE} AS node`, options, select<{ node: string }>, session);
    return rows[0]?.node ?? '';
  }

  async function readProfile(): Promise<Profile> {
    const options = { purpose: 'check', timeoutSeconds: SHORT_TIMEOUT_SECONDS } as const;
    const read = profileOf((await attempt(PROFILE_QUERY, options, select<ProfileRow>)).rows);
    const rowLimit = read.settings.get('limit');
    if (rowLimit && read.readonly === 1) {
      const probed = await unlessRefused(attempt(LIMIT_PROBE, options, select));
      rowLimit.value = String(probed?.rows.length ?? 0);
    }
    return read;
  }

  function profile(): Promise<Profile> {
    if (!cachedProfile || cachedProfile.expiresAt < Date.now()) {
      cachedProfile = { profile: readProfile(), expiresAt: Date.now() + PROFILE_LIFE_MS };
      cachedProfile.profile.catch(() => (cachedProfile = undefined));
    }
    return cachedProfile.profile;
  }

  async function run<T extends QueryStats>(
    statement: Sql,
    options: QueryOptions,
    send: (call: Call) => Promise<T>,
  ): Promise<T> {
    const wanted = { max_execution_time: options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, ...options.settings };
    const limits = await profile();
    const settings = settingsFor(limits, wanted, options.requiredSettings ?? {}, endpoint.username);
    const isCommand = Object.is(send, execute);
    if (isCommand) announceCommand(statement, options.purpose);
    const work = (): Promise<T> =>
      router.send((session) => attempt(statement, { ...options, settings }, send, session));
    const patience = Math.max(DEFAULT_TIMEOUT_SECONDS, options.timeoutSeconds ?? 0);
    // A command is a step of something that is better late than half done.
    const result = await (isCommand ? limit(work) : inTurn(limit, patience, endpoint.url, work));
    assertWhole({ rows: [], ...result }, limits, settings, endpoint.username);
    return result;
  }

  const query = <Row>(statement: Sql, options: QueryOptions): Promise<QueryResult<Row>> =>
    run(statement, { ...options, settings: { ...READ_SETTINGS, ...options.settings } }, select<Row>);

  const rows = async <Row>(statement: Sql, options: QueryOptions): Promise<Row[]> =>
    (await query<Row>(statement, options)).rows;

  return {
    username: endpoint.username,
    cluster: endpoint.cluster ?? null,
    query,
    rows,
    command: (statement, options) => run(statement, options, execute),
    readonlyLevel: async () => (await profile()).readonly,
    dialect: cachedDialect({ rows }),
    noteNode: router.noteNode,
    close: () => client.close(),
  };
}

/** ClickHouse can fail after it has sent 200 and some rows, so only a whole document counts as an answer. */
function readAnswer<Row>(body: string): JsonAnswer<Row> {
  let answer: Partial<JsonAnswer<Row>>;
  try {
    answer = JSON.parse(body) as Partial<JsonAnswer<Row>>;
  } catch (error) {
    const failure = /Code: \d+\. DB::Exception: [^]*\(version \d[^\n]*\)/.exec(body.slice(-20_000))?.[0];
    throw failure === undefined ? error : parseError(failure);
  }
  if (answer.exception !== undefined) throw parseError(answer.exception);
  if (!answer.meta || !answer.data) throw new Error('Not an answer from ClickHouse');
  return { ...answer, meta: answer.meta, data: answer.data };
}
