export const datasetsContract = {};
