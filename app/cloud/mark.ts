/**
 * The one text that every resource of a launch carries, in a tag where the API has them and else in its name.
 * It is set by the call that creates the resource, and fits the strictest of the clouds' rules for names.
 */
export interface Mark {
  text: string;
  runId: string;
  /** In ISO 8601. Null if the resources are to stay until they are destroyed. */
  expiresAt: string | null;
}

const MARK = /^firstboot-([\da-f]{10})-(?:kept|until-(\d{4})(\d\d)(\d\d)t(\d\d)(\d\d)(\d\d)z)$/;

export function makeMark(runId: string, ttlSeconds: number | null, now: number): Mark {
  if (ttlSeconds === null) return { text: `firstboot-${runId}-kept`, runId, expiresAt: null };
  const expiresAt = new Date(Math.ceil(now / 1000 + ttlSeconds) * 1000).toISOString();
  const compact = expiresAt.replace(/[:-]|\.000/g, '').toLowerCase();
  return { text: `firstboot-${runId}-until-${compact}`, runId, expiresAt };
}

/** Null for anything that Firstboot did not write, however much it looks like it. */
export function readMark(text: string | null | undefined): Mark | null {
  const [whole, runId, year, month, day, hour, minute, second] = MARK.exec(text ?? '') ?? [];
  if (!whole || !runId) return null;
  if (!year) return { text: whole, runId, expiresAt: null };
  const expiresAt = `${year}-${month}-${day}T${hour}:${minute}:${second}.000Z`;
  return Number.isNaN(Date.parse(expiresAt)) ? null : { text: whole, runId, expiresAt };
}

export function hasExpired(expiresAt: string | null | undefined, now: number): boolean {
  return typeof expiresAt === 'string' && Date.parse(expiresAt) <= now;
}

export function instanceName(runId: string): string {
  return `firstboot-${runId}`;
}
