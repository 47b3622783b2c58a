export const chartsRouter = {};
