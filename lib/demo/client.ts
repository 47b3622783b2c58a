import { CodedError } from '@/lib/core/errors';
import { cleanServerError } from '@/lib/engines/clickhouse/errors';
import { display, type Sql } from '@/lib/sql/template';

/** Sends one statement, and gives its answer as tab-separated text. */
export type Send = (statement: Sql) => Promise<string>;

/** The demo's own application. It goes round Viewkeeper's client, so that its queries count as anybody's would. */
export function demoClient(url: string, user: string, password: string): Send {
  return async (statement) => {
    const response = await fetch(`${url}/?wait_end_of_query=1`, {
      method: 'POST',
      headers: { 'X-ClickHouse-User': user, 'X-ClickHouse-Key': password },
      body: display(statement),
    });
    const text = await response.text();
    if (!response.ok) throw new CodedError('WAREHOUSE_ERROR', cleanServerError(text));
    return text.trim();
  };
}

export async function sendAll(send: Send, statements: readonly Sql[]): Promise<void> {
  for (const statement of statements) await send(statement);
}
