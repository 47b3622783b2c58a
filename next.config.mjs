export default {
  poweredByHeader: false,
  images: { unoptimized: true },
  devIndicators: false,
  // `npm test` checks types; repeating it would double the wait of a first `npm start`.
  typescript: { ignoreBuildErrors: true },
  // A page's server code is loaded when it is first asked for, which saves memory.
  experimental: { preloadEntriesOnStart: false },
  turbopack: { root: import.meta.dirname },
};
