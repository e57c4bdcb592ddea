import { MAX_FLEET_SIZE } from '../contract/launch-terms.ts';
import { refused } from '../errors.ts';

const DESTINATION = /^(?:ssh:\/\/)?(?:[^\s@"',;]+@)?(?:[\w.:%][\w.:%-]*|\[[\da-f:.%\w]+\](?::\d+)?)$/i;

/** One destination a line, as `watch` takes them. `#` starts a comment, and a host that is listed twice counts once. */
export function readHosts(text: string, name: string): string[] {
  const hosts = new Set<string>();
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const host = line.replace(/(?:^|\s)#.*/, '').trim();
    if (host === '') continue;
    if (!DESTINATION.test(host) || /^\[[^:]*\]$/.test(host))
      throw refused(
        'hosts-file',
        `${name}:${index + 1}: ${JSON.stringify(host.slice(0, 80))} is not one [user@]host[:port].`,
      );
    if (hosts.add(host).size > MAX_FLEET_SIZE)
      throw refused(
        'hosts-file',
        `${name} lists more than ${MAX_FLEET_SIZE} hosts, the most that one watch takes.`,
      );
  }
  if (hosts.size === 0) throw refused('hosts-file', `${name} lists no host.`);
  return [...hosts];
}
