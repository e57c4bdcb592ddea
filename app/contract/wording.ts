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
