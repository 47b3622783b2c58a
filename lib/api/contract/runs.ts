export const runsContract = {};
