export const SHELLS = ['bash', 'zsh', 'fish'] as const;
export type Shell = (typeof SHELLS)[number];

/** What the shells' scripts call on each Tab, with the words typed so far. It is in no help. */
export const COMPLETE_COMMAND = '__complete';
