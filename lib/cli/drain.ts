import type { Server, ServerResponse } from 'node:http';

/** Gives the function that closes `server`. Its listener may set a header, so it must be the first. */
export function drainable(server: Server): (limitMs: number) => Promise<number> {
  const inFlight = new Set<ServerResponse>();
  let whenIdle: (() => void) | undefined;

  server.on('request', (_request, response) => {
    if (whenIdle) response.setHeader('connection', 'close');
    inFlight.add(response);
    response.once('close', () => {
      inFlight.delete(response);
      if (inFlight.size === 0) whenIdle?.();
    });
  });

  return async (limitMs) => {
    server.close();
    for (const response of inFlight) if (!response.headersSent) response.setHeader('connection', 'close');
    if (inFlight.size > 0) {
      let limit: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        whenIdle = resolve;
        limit = setTimeout(resolve, limitMs);
      });
      clearTimeout(limit);
    }
    const cutOff = inFlight.size;
    server.closeAllConnections();
    return cutOff;
  };
}
