/** The fingerprints of host keys that a console shows. */
export interface ConsoleKeys {
  /** From the latest block of fingerprints. A script may print others that look the same. */
  printed: string[];
  /** A console can be read when only half of the block is there. */
  isComplete: boolean;
  isInBlock: boolean;
  /** As ssh-keygen announced them. */
  generated: string[];
}

export const NO_KEYS: ConsoleKeys = { printed: [], isComplete: false, isInBlock: false, generated: [] };

const MAX_KEYS = 16;

export function readConsoleKeys(keys: ConsoleKeys, line: string): ConsoleKeys {
  if (line.includes('BEGIN SSH HOST KEY FINGERPRINTS'))
    return { ...keys, printed: [], isComplete: false, isInBlock: true };
  if (line.includes('END SSH HOST KEY FINGERPRINTS'))
    return { ...keys, isComplete: keys.isInBlock, isInBlock: false };
  const fingerprint = /SHA256:[\w+/]{43}/.exec(line)?.[0];
  if (!fingerprint) return keys;
  const list = keys.isInBlock ? 'printed' : 'generated';
  return { ...keys, [list]: [...keys[list], fingerprint].slice(0, MAX_KEYS) };
}
