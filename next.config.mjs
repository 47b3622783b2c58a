export default {
  poweredByHeader: false,
  images: { unoptimized: true },
  devIndicators: false,
  // `npm test` checks types; repeating it would double the wait of a first `npm start`.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname },
};
