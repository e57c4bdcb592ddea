export type IsSilenced = (rule: string, line: number | null) => boolean;

const COMMENT = /#[ \t]*firstboot-ignore(-file)?:?[ \t]+([a-z0-9-]+(?:[ \t]*,[ \t]*[a-z0-9-]+){0,99})/;

/** A comment covers its own line. Alone on a line, it also covers the next line that is not a comment. */
export function readSilences(text: string): IsSilenced {
  if (!text.includes('firstboot-ignore')) return () => false;
  const everywhere = new Set<string>();
  const byLine = new Map<number, Set<string>>();
  let pending = new Set<string>();
  text.split('\n').forEach((line, index) => {
    const [, wholeFile, rules] = COMMENT.exec(line) ?? [];
    for (const rule of rules?.split(',') ?? []) (wholeFile ? everywhere : pending).add(rule.trim());
    if (pending.size === 0) return;
    byLine.set(index + 1, pending);
    if (!/^\s*(\{?#|$)/.test(line)) pending = new Set();
  });
  return (rule, line) => everywhere.has(rule) || (byLine.get(line ?? 0)?.has(rule) ?? false);
}
