export const chartsContract = {};
