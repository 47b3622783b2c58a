import { sealPassword, unsealPassword } from '@/lib/connections/seal';
import { CodedError } from '@/lib/core/errors';
import type { ChannelInput, Destination } from './schema';

// Many receivers take their token in the query string. So it is stored sealed, and the URL is shown without it.
const HIDDEN_QUERY = '?[HIDDEN]';

interface SealedQuery {
  destination: Destination;
  sealedQuery?: string;
}

/** The input as it may be shown. A URL that is sent back as it was shown keeps its stored query string. */
export function sealQuery(input: ChannelInput, stored: SealedQuery | null): ChannelInput & SealedQuery {
  const { destination } = input;
  if (destination.kind !== 'webhook' || !destination.url.includes('?')) return input;
  const start = destination.url.indexOf('?');
  const query = destination.url.slice(start);
  const url = destination.url.slice(0, start) + HIDDEN_QUERY;
  if (!query.includes('[HIDDEN]')) {
    return { ...input, destination: { ...destination, url }, sealedQuery: sealPassword(query, url) };
  }
  if (stored?.destination.kind === 'webhook' && stored.destination.url === destination.url) {
    return { ...input, sealedQuery: stored.sealedQuery };
  }
  throw new CodedError('BAD_REQUEST', 'The stored query string is not used for another URL. Enter the whole URL.');
}

export function wholeUrl(shown: string, sealedQuery: string | undefined): string {
  if (sealedQuery === undefined) return shown;
  try {
    return shown.slice(0, -HIDDEN_QUERY.length) + unsealPassword(sealedQuery, shown);
  } catch {
    throw new CodedError(
      'CONFLICT',
      "The URL's query string was encrypted with another secret. Restore VIEWKEEPER_SECRET or secret.key, or enter the whole URL again.",
    );
  }
}
