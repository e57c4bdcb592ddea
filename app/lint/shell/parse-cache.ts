// While someone types, most scripts are as they were at the last keystroke, and parsing is over a third of lint's time.
import { parse } from 'unbash';
import { flatten, toCall } from './calls.ts';
import type { Call, Surroundings, Visit } from './calls.ts';

interface Parsed {
  visits: Visit[];
  calls: Call[];
}

// A tree takes a hundred times the room of its text.
const MOST_KEPT_CHARACTERS = 256 * 1024;

let lastRound = new Map<string, Parsed>();
let thisRound = new Map<string, Parsed>();
let room = MOST_KEPT_CHARACTERS;

/** Call it once for each user-data. What that one does not use again is forgotten with the next. */
export function beginParsing(): void {
  [lastRound, thisRound, room] = [thisRound, new Map(), MOST_KEPT_CHARACTERS];
}

export function parseOrRecall(text: string, around: Surroundings): Parsed {
  const key = `${Object.values(around).join()} ${text}`;
  const parsed = lastRound.get(key) ?? parseAfresh(text, around);
  // Two scripts with the same text still get calls of their own, which the rules tell apart by identity.
  lastRound.delete(key);
  if (text.length <= room) {
    thisRound.set(key, parsed);
    room -= text.length;
  }
  return parsed;
}

function parseAfresh(text: string, around: Surroundings): Parsed {
  const visits = flatten(parse(text), around);
  const calls: Call[] = [];
  for (const visit of visits) {
    const call = visit.type === 'Command' && toCall(visit.node, visit.around);
    if (call) calls.push(call);
  }
  return { visits, calls };
}
