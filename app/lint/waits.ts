import { isEarly } from './boot.ts';
import type { Boot, Step } from './boot.ts';
import { hasOption, operandsOf } from './shell/calls.ts';
import type { Call } from './shell/calls.ts';
import type { Script } from './shell/script.ts';
import { excerpt } from './text.ts';

const END_MARKER = /\/boot-finished|\/(run\/cloud-init|var\/lib\/cloud\/data)\/result\.json/;
const AFTER_CLOUD_INIT = /^[ \t]*After=.*\b(cloud-final\.service|cloud-init\.target)/m;
const HANGS = 'cloud-init is waiting for this command, so neither ever ends';

/** Commands that keep cloud-init from finishing. */
export function checkWaits(boot: Boot): void {
  const lateUnits = new Set(['cloud-final', 'cloud-init.target']);
  for (const { path, text } of boot.files) {
    const unit = /\/systemd\/system\/([^/]+?)(\.service)?(\.d\/[^/]+)?$/.exec(path)?.[1];
    if (unit !== undefined && AFTER_CLOUD_INIT.test(text ?? '')) lateUnits.add(unit);
  }
  for (const step of boot.steps) {
    const { call, script } = step;
    if (call.isBackground || call.wrappers.includes('setsid')) continue;
    const severity = call.inFunction || call.wrappers.includes('timeout') ? 'warning' : 'error';
    const awaited = whatItAwaits(call, lateUnits);
    if (awaited !== null) script.report('deadlock', call.node, `${awaited}, and ${HANGS}.`, { severity });
    else if (!call.wrappers.includes('timeout')) checkForeground(step);
  }
  for (const script of boot.scripts) checkEndlessLoops(script);
}

function startedUnits(call: Call): string[] {
  const [verb = '', ...units] = operandsOf(call);
  if (call.name === 'service') return /^(re)?start$/.test(units[0] ?? '') ? [verb] : [];
  const starts = /^(start|restart)$/.test(verb) || (verb === 'enable' && call.args.includes('--now'));
  if (call.name !== 'systemctl' || !starts || call.args.includes('--no-block')) return [];
  return units.map((unit) => unit.replace(/\.service$/, ''));
}

function whatItAwaits(call: Call, lateUnits: Set<string>): string | null {
  const { name, args, inLoopTest } = call;
  if (name === 'cloud-init' && args.includes('status') && (hasOption(call, 'w', '--wait') || inLoopTest)) {
    return '`cloud-init status` waits here for cloud-init to finish';
  }
  if (name === 'systemctl' && args.includes('is-system-running') && args.includes('--wait')) {
    return 'This waits for the boot to finish, of which cloud-init is a part';
  }
  if (inLoopTest && args.some((arg) => END_MARKER.test(arg)))
    return 'This loop waits for a file that cloud-init writes when it has finished';
  if (
    inLoopTest &&
    /^(pgrep|pidof|systemctl)$/.test(name) &&
    args.some((arg) => /^cloud-(init|final(\.service)?)$/.test(arg))
  )
    return 'This loop waits for cloud-init itself';
  const unit = startedUnits(call).find((started) => lateUnits.has(started));
  return unit === undefined
    ? null
    : `Without \`--no-block\` this waits for ${excerpt(unit)}, which starts only after cloud-init`;
}

function checkForeground({ script, call }: Step): void {
  const { name, args } = call;
  const [unit] = startedUnits(call).filter((started) => !started.startsWith('systemd-'));
  if (unit !== undefined && isEarly(script)) {
    const message = `This runs before systemd lets ordinary services start, so waiting for ${excerpt(unit)} can hang the boot. Add \`--no-block\`, or move it to \`runcmd\`.`;
    script.report('deadlock', call.node, message, { severity: 'warning' });
  }
  const staysForEver =
    (name === 'sleep' && (args[0] ?? '').startsWith('inf')) ||
    (name === 'tail' && hasOption(call, 'fF', '--follow') && !hasOption(call, '', '--pid')) ||
    (name === 'journalctl' && hasOption(call, 'f', '--follow')) ||
    (name === 'ping' && !args.some((arg) => /^-\w*[cw]/.test(arg))) ||
    (/^python3?$/.test(name) && args.includes('http.server')) ||
    (name === 'nginx' && args.some((arg) => arg.includes('daemon off'))) ||
    (name === 'docker' && args[0] === 'run' && isForegroundServer(call)) ||
    (name === 'npm' && args[0] === 'start') ||
    ((name === 'docker-compose' || (name === 'docker' && args[0] === 'compose')) &&
      args.includes('up') &&
      !hasOption(
        call,
        'd',
        '--detach',
        '--wait',
        '--no-start',
        '--abort-on-container-exit',
        '--exit-code-from',
      ));
  // In a pipeline, the reader may end it.
  if (!staysForEver || (call.inSubshell && script.kind !== 'argument')) return;
  const message = `This \`${name}\` command does not end by itself, so nothing after it runs and cloud-init never finishes. Start it as a systemd service instead.`;
  script.report('never-ends', call.node, message);
}

/** A container that publishes a port is a server. */
function isForegroundServer(call: Call): boolean {
  const hidesOptions = call.args.some((arg) => /^\$\{?\w+\}?$/.test(arg));
  return (
    / (-p|--publish) [\d.:]+/.test(call.args.join(' ')) && !hasOption(call, 'd', '--detach') && !hidesOptions
  );
}

function checkEndlessLoops(script: Script): void {
  const hasWayOut = script.calls.some(({ name }) =>
    /^(break|exit|return|reboot|shutdown|poweroff)$/.test(name),
  );
  for (const { type, node, around } of hasWayOut ? [] : script.visits) {
    if (type !== 'While' || node.kind !== 'while' || around.isBackground || around.inFunction) continue;
    if (!/^(true|:)\s*;?$/.test(script.text.slice(node.clause.pos, node.clause.end).trim())) continue;
    script.report(
      'never-ends',
      node,
      'This loop has no way out, so cloud-init never finishes. Start it as a systemd service instead.',
    );
  }
}
