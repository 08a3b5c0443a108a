export const member = {};

export const system = {};
