export const datasetsRouter = {};
