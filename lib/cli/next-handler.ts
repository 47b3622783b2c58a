import { packageRoot } from '@/lib/core/package-root';
import type { Handler, HttpServer } from './http-server';

/** The pages. */
export async function startNext({ hostname, port }: HttpServer['bound'], dev: boolean): Promise<Handler> {
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: dev ? 'development' : 'production' });
  const { default: next } = await import('next');
  const app = next({ dir: packageRoot(), dev, hostname, port, quiet: !dev });
  await app.prepare();
  return app.getRequestHandler();
}
