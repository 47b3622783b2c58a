import { afterAll, beforeAll } from 'vitest';
import { freePort } from '@/lib/core/free-port';
import { PASSWORD, testClickHouse, type ClickHouseOptions } from './clickhouse-server';

/** The two nodes as two shards. */
export const SHARDS = 'shards';
/** The same nodes as two replicas of one shard. Nothing copies rows between them. */
export const REPLICAS = 'replicas';

type Node = ReturnType<typeof testClickHouse> & {
  /** As Viewkeeper names it: the host and the native port. */
  name: string;
};

function clusterXml(ports: number[], index: number) {
  const replicas = ports.map(
    (port) =>
      `<replica><host>127.0.0.1</host><port>${port}</port><user>app</user><password>${PASSWORD}</password></replica>`,
  );
  return `<remote_servers>
    <${SHARDS}>${replicas.map((replica) => `<shard>${replica}</shard>`).join('')}</${SHARDS}>
    <${REPLICAS}><shard>${replicas.join('')}</shard></${REPLICAS}>
  </remote_servers>
  <macros><cluster>${SHARDS}</cluster><shard>${index + 1}</shard><replica>node${index + 1}</replica></macros>`;
}

/** Two real ClickHouse servers that know each other. `second` holds the options in which that one differs. */
function testCluster(options: ClickHouseOptions = {}, second: ClickHouseOptions = {}) {
  const [one, two] = [{} as Node, {} as Node];
  const nodes = [one, two];
  return {
    one,
    two,
    async start() {
      const ports = await Promise.all(nodes.map(freePort));
      nodes.forEach((node, i) => {
        const own = { ...options, ...(i === 1 ? second : {}) };
        const extraXml = clusterXml(ports, i) + (own.extraXml ?? '');
        Object.assign(node, testClickHouse({ ...own, tcpPort: ports[i], extraXml }), { name: `127.0.0.1:${ports[i]}` });
      });
      await Promise.all(nodes.map((node) => node.start()));
    },
    async dispose() {
      await Promise.all(nodes.map((node) => node.dispose()));
    },
    /** On both nodes, as ON CLUSTER would. */
    async run(...statements: string[]) {
      await Promise.all(nodes.map((node) => node.run(...statements)));
    },
  };
}

/** Two shards for the enclosing file or `describe`. */
export function useCluster(options: ClickHouseOptions = {}, second: ClickHouseOptions = {}) {
  const cluster = testCluster(options, second);
  beforeAll(cluster.start);
  afterAll(cluster.dispose);
  return cluster;
}
