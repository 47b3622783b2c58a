import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

/**
 * - `drop`: half of the answer arrives, and then the socket is closed.
 * - `end`: half of the answer arrives as if it were all, as from a proxy that has lost its server.
 * - `late`: ClickHouse sends 200 and the statement's rows, and then fails.
 * - `memory`: ClickHouse runs out of memory, and says so in time.
 * - `busy`: ClickHouse answers with its code for too many queries.
 * - `hang`: no answer.
 */
export type Fault = 'drop' | 'end' | 'late' | 'memory' | 'busy' | 'hang';

export interface Passing {
  sql: string;
  queryId: string;
}

const RUNS_OUT_OF_MEMORY =
  'SELECT groupArray(number) FROM numbers(1e7) SETTINGS max_memory_usage = 1, max_untracked_memory = 1';
const IS_BUSY = `SELECT throwIf(1, 'Too many simultaneous queries', toInt16(202))
  SETTINGS allow_custom_error_code_in_throwif = 1`;

/** In front of a test's ClickHouse. `faultOf` is asked about each statement. */
export async function startFaultyProxy(target: string) {
  const { hostname, port } = new URL(target);

  async function relay(incoming: IncomingMessage, outgoing: ServerResponse) {
    let body = await buffer(incoming);
    const url = new URL(incoming.url!, target);
    const fault = proxy.faultOf({ sql: String(body), queryId: url.searchParams.get('query_id') ?? '' });
    if (fault === 'hang') return;
    if (fault === 'memory') body = Buffer.from(RUNS_OUT_OF_MEMORY);
    if (fault === 'busy') body = Buffer.from(IS_BUSY);
    if (fault === 'late') body = Buffer.from(failingLate(String(body), url.searchParams));
    const { 'transfer-encoding': _, ...headers } = incoming.headers;
    const options = { method: 'POST', headers: { ...headers, 'content-length': body.length }, agent: false };
    const forwarded = request({ hostname, port, path: url.pathname + url.search, ...options }).end(body);
    const [answer] = (await once(forwarded, 'response')) as [IncomingMessage];
    if (fault === 'late') proxy.lateStatuses.push(answer.statusCode!);
    const { connection: __, ...answerHeaders } = answer.headers;
    outgoing.writeHead(answer.statusCode!, answerHeaders);
    if (fault !== 'drop' && fault !== 'end') return void answer.on('error', () => outgoing.destroy()).pipe(outgoing);
    const whole = await buffer(answer);
    const half = whole.subarray(0, whole.length / 2);
    if (fault === 'end') outgoing.end(half);
    else outgoing.write(half, () => outgoing.destroy());
  }

  const server = createServer((incoming, outgoing) => void relay(incoming, outgoing).catch(() => outgoing.destroy()));
  const listen = (at: number) => once(server.listen(at, '127.0.0.1'), 'listening');
  await listen(0);
  const address = new URL(target);
  address.port = String((server.address() as AddressInfo).port);

  const proxy = {
    address: address.href,
    faultOf: (() => null) as (statement: Passing) => Fault | null,
    /** What ClickHouse began each `late` answer with. */
    lateStatuses: [] as number[],
    /** Runs `work` while the statements that match get the fault. */
    async during<T>(fault: Fault, matches: (statement: Passing) => boolean, work: () => Promise<T>) {
      proxy.faultOf = (statement) => (matches(statement) ? fault : null);
      return work().finally(() => (proxy.faultOf = () => null));
    },
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
    reopen: () => listen(Number(address.port)),
  };
  return proxy;
}

/** Like some real proxies, it does not pass on the request to hold the answer back until the query has ended. */
function failingLate(sql: string, parameters: URLSearchParams) {
  parameters.delete('wait_end_of_query');
  parameters.set('buffer_size', '1');
  parameters.set('output_format_parallel_formatting', '0');
  parameters.set('max_threads', '1');
  const select = `SELECT * FROM (${sql.replace(/\s+FORMAT JSON\s*$/, '')})`;
  // Its rows again and again, until they have filled the server's buffer.
  return `SELECT own.* FROM numbers(1e9) AS n CROSS JOIN (${select}) AS own
    WHERE NOT throwIf(rowNumberInAllBlocks() > 200, 'failed late') SETTINGS max_block_size = 10, max_joined_block_size_rows = 10 FORMAT JSON`;
}
