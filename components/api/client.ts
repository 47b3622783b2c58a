import { createORPCClient, ORPCError } from '@orpc/client';
import type { ContractRouterClient, InferContractRouterOutputs } from '@orpc/contract';
import { OpenAPILink } from '@orpc/openapi-client/fetch';
import { createTanstackQueryUtils } from '@orpc/tanstack-query';
import { z } from 'zod';
import { contract } from '@/lib/api/contract/contract';
import { customJsonSerializers } from '@/lib/api/contract/serializers';

const failureSchema = z.object({ code: z.string(), message: z.string() });

/** The code of a request that never reached Viewkeeper. */
export const OFFLINE = 'OFFLINE';

export function reach(request: Request, init?: RequestInit): Promise<Response> {
  return fetch(request, init).catch((cause: unknown) => {
    if (request.signal.aborted) throw cause;
    throw new ORPCError(OFFLINE, { message: 'Viewkeeper is not answering. Check that it is still running.', cause });
  });
}

export function failureIn(body: unknown, { status }: { status: number }): ORPCError<string, unknown> | undefined {
  const failure = failureSchema.safeParse(body).data;
  return failure && new ORPCError(failure.code, { status, message: failure.message });
}

const link = new OpenAPILink(contract, {
  url: () => `${window.location.origin}/api/v1`,
  customJsonSerializers,
  fetch: reach,
  customErrorResponseBodyDecoder: failureIn,
});

export const client: ContractRouterClient<typeof contract> = createORPCClient(link);

export const api = createTanstackQueryUtils(client);

export type Outputs = InferContractRouterOutputs<typeof contract>;

export function errorCodeOf(error: unknown): string | null {
  return error instanceof ORPCError ? String(error.code) : null;
}
