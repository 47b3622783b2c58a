export const refreshContract = {};
