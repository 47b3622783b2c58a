import { CodedError, messageOf } from '@/lib/core/errors';
import { MAX_MANIFEST_BYTES } from '@/lib/manifests/schema';

const MIB = 1024 * 1024;
const MAX_NESTING = 32;

/** Checked to be a JSON object, whatever type it claims: `curl -d` calls it a form. */
export async function readJsonBody(request: Request): Promise<object | undefined> {
  if (request.method === 'GET' || request.method === 'HEAD') return undefined;
  const body = (await readLimited(request)).trim() || '{}';
  let parsed: unknown;
  try {
    parsed = JSON.parse(body);
  } catch (error) {
    // V8 may quote the text, which can hold a password.
    const place = /at position \d+/.exec(messageOf(error))?.[0];
    throw new CodedError('BAD_REQUEST', `The body is not valid JSON${place ? ` (${place})` : ''}.`);
  }
  if (typeof parsed !== 'object' || parsed === null || Array.isArray(parsed)) {
    throw new CodedError('BAD_REQUEST', 'The body must be a JSON object.');
  }
  if (isNestedBeyond(parsed, MAX_NESTING)) {
    throw new CodedError('BAD_REQUEST', `The body is nested more than ${MAX_NESTING} levels deep.`);
  }
  return parsed;
}

function isNestedBeyond(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((item) => isNestedBeyond(item, levels - 1));
}

async function readLimited({ body, url }: Request): Promise<string> {
  const limit = new URL(url).pathname === '/api/v1/manifest/apply' ? MAX_MANIFEST_BYTES : MIB;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    size += chunk.length;
    if (size > limit) throw new CodedError('TOO_LARGE', `The body is over the limit of ${limit / MIB} MiB.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString('utf8');
}
