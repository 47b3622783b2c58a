/** A folder of lib/ imports only from those before it. */
const LAYERS = [
  'sql',
  'core',
  'engines',
  'embedded',
  'store',
  'connections',
  'blocks',
  'catalog',
  'datasets',
  'refresh',
  'sql-views',
  'rollups',
  'charts',
  'monitor',
  'doctor',
  'async-views',
  'actions',
  'accounts',
  'restrictions',
  'audit',
  'owners',
  'notifications',
  'impact',
  'requests',
  'reports',
  'advisor',
  'alerts',
  'metrics',
  'manifests',
  'api',
  'worker',
  'demo',
  'cli',
];

/** What the browser may load from lib/: the API's contract, and the zod schemas that it is made of. */
const BROWSER_SAFE =
  '^lib/(api/contract/|accounts/roles\\.ts$|core/(collections|figures|time|words)\\.ts$|datasets/csv\\.ts$|reports/(tables|report-csv)\\.ts$|.*[/-]schema\\.ts$)';

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    ...LAYERS.map((layer, i) =>
      rule(
        `${layer}-imports-earlier-layers-only`,
        { path: `^lib/${layer}/` },
        { path: '^lib/', pathNot: `^lib/(${LAYERS.slice(0, i + 1).join('|')})/` },
      ),
    ),
    rule('every-folder-has-a-layer', { path: '^lib/', pathNot: `^lib/(${LAYERS.join('|')})/` }, {}),
    rule('lib-draws-nothing', { path: '^lib/' }, { path: '^(app|components)/' }),
    rule('pages-use-the-api', { path: '^(app|components)/' }, { path: '^lib/', pathNot: BROWSER_SAFE }),
    rule(
      'contract-loads-no-server-code',
      { path: BROWSER_SAFE },
      { path: '^lib/', pathNot: BROWSER_SAFE, dependencyTypesNot: ['type-only'] },
    ),
    rule('sql-is-pure', { path: '^lib/sql/' }, { dependencyTypes: ['core'] }),
    rule('only-engines-talk-to-clickhouse', { pathNot: '^lib/engines/' }, { path: '@clickhouse/client' }),
    // A grammar is mutually recursive.
    rule(
      'no-cycles',
      { pathNot: '^lib/sql/(parser|printer)/' },
      { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    ),
    // The pages are built with their packages inside, but the server loads its own from a user's installation.
    rule(
      'server-needs-no-dev-package',
      { path: '^lib/' },
      { dependencyTypes: ['npm-dev'], dependencyTypesNot: ['type-only'] },
    ),
    rule('imports-resolve', {}, { couldNotResolve: true }),
  ],
  options: {
    doNotFollow: { path: 'node_modules|lib/store/generated' },
    exclude: { path: '\\.test\\.tsx?$' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default', 'types'] },
  },
};
