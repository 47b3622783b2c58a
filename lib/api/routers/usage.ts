export const usageRouter = {};
