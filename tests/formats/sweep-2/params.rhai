export const POWER = 10;
