// Formatting that the CLI and the window share, so that both say the same thing.

export function formatBytes(count: number): string {
  return `${String(count).replace(/\B(?=(\d{3})+$)/g, ',')} B`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  if (seconds < 120) return `${Math.floor(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 172_800) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86_400)} days`;
}

export function formatPlace(place: { file: string | null; line: number | null }): string {
  return [place.file, place.line].filter((piece) => piece !== null).join(':');
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** US dollars, with the fractions of a cent that hourly prices have. */
export function formatPrice(dollars: number): string {
  return `$${dollars.toFixed(dollars < 0.1 ? 3 : 2)}`;
}

/** Exactly, unlike `formatDuration`: it is something that the user agrees to. */
export function formatTtl(seconds: number): string {
  const units = { day: 86_400, hour: 3600, minute: 60 };
  const [noun, length] = Object.entries(units).find(([, size]) => seconds % size === 0) ?? ['second', 1];
  return plural(seconds / length, noun);
}

export function describeLifetime(ttlSeconds: number | null, provider: string, isEnforced: boolean): string {
  if (ttlSeconds === null) return 'It has no time to live, and stays until you destroy it.';
  const ttl = formatTtl(ttlSeconds);
  return isEnforced
    ? `${provider} deletes it after ${ttl}, even if Firstboot is closed.`
    : `It is destroyed after ${ttl}, but only while Firstboot is running, or by "firstboot sweep".`;
}

export function formatMemory(megabytes: number): string {
  return megabytes < 1024 ? `${megabytes} MB` : `${Number((megabytes / 1024).toFixed(1))} GB`;
}

/** Whether every word of the query is somewhere in the text. */
export function matchesWords(text: string, query: string): boolean {
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));
}

/** How many instances have been billing since when, and for how long in all others did before that. */
export interface Usage {
  instances: number;
  since: number;
  earlierMs: number;
}

/** The instances alone, in US dollars. Providers round up, and bill disks, addresses and traffic on top. */
export function costSoFar(
  hourlyPrice: number | null,
  { instances, since, earlierMs }: Usage,
  now: number,
): number | null {
  return hourlyPrice === null
    ? null
    : (hourlyPrice * (earlierMs + instances * Math.max(0, now - since))) / 3_600_000;
}

export function formatTimeLeft(expiresAt: string | null, now: number): string {
  if (expiresAt === null) return 'no time limit';
  const left = Date.parse(expiresAt) - now;
  if (left <= 0) return 'expired';
  return left < 120_000 ? `${Math.ceil(left / 1000)} s left` : `${formatDuration(left)} left`;
}

/** Nothing for an image that has it. */
export function describeCloudInit(hasCloudInit: boolean | null): string {
  if (hasCloudInit) return '';
  return hasCloudInit === null ? 'cloud-init unknown' : 'no cloud-init';
}

export function describeBilling(
  order: { hourlyPrice: number | null; expiresAt: string | null },
  usage: Usage,
  now: number,
): string {
  const cost = costSoFar(order.hourlyPrice, usage, now);
  return `${cost === null ? 'price unknown' : `${formatPrice(cost)} so far`} · ${formatTimeLeft(order.expiresAt, now)}`;
}

export function describeBaked({ image, template }: { image: string; template: string | null }): string {
  return `Baked the image ${image}${template ? `, and the template ${template} that boots it` : ''}.`;
}
