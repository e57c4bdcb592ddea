import { child } from '../cloud-config/yaml-nodes.ts';
import { isEarly } from './boot.ts';
import type { Boot } from './boot.ts';
import { operandsOf } from './shell/calls.ts';
import type { Call } from './shell/calls.ts';
import type { Script } from './shell/script.ts';

// Nothing is lost if these do not run.
const IDLE = /^(exit|return|true|:|sleep|sync|echo|logger|wait|reboot|shutdown|poweroff)$/;
const USE_POWER_STATE = 'Use `power_state`, which waits until all modules have run.';

export function checkReboots(boot: Boot): void {
  const lastToRun = boot.scripts.some(({ stage, calls }) => stage === 'runcmd' && calls.length > 0)
    ? undefined
    : boot.scripts.findLast(({ kind }) => kind === 'part');
  for (const script of boot.scripts) {
    const lastWork = lastWorkOf(script);
    const lastMessage =
      script.calls.findLast(({ name }) => name === 'echo' || name === 'logger')?.node.pos ?? -1;
    const { startedBy } = script;
    const callerGoesOn = startedBy !== undefined && lastWorkOf(startedBy.script) >= startedBy.call.node.end;
    const firstExit = script.calls.find(({ name }) => name === 'exit')?.node.pos ?? Infinity;
    const hasSuccessor = script.stage === 'script' && script.kind === 'part' && script !== lastToRun;
    for (const call of script.calls) {
      if (call.inFunction) continue;
      const isFollowed = callerGoesOn || lastWork >= call.node.end;
      if (script.kind === 'commands' && isFollowed) checkExit(script, call);
      const action = powerAction(call);
      if (action === null) continue;
      // An earlier `exit` may be the guard that keeps it from happening twice.
      const isCertain = (!call.isConditional || call.followsSuccess) && firstExit > call.node.pos;
      if (isEarly(script) || script.stage === 'per-boot') {
        if (!isCertain || call.wrappers.includes('cloud-init-per')) continue;
        script.report(
          'reboot-loop',
          call.node,
          `This runs on every boot, so the guest ${action}s every time and never comes up. ${USE_POWER_STATE}`,
        );
      } else if (isFollowed) {
        const message = `The guest ${action}s here, and cloud-init does not resume afterwards, so the commands after this never run. ${USE_POWER_STATE}`;
        script.report('reboot-cuts-short', call.node, message, {
          severity: isCertain && !call.isBackground ? 'error' : 'warning',
        });
      } else {
        const message = `The guest ${action}s while cloud-init is still running, which can cut off later scripts and modules. ${USE_POWER_STATE}`;
        script.report('reboot-cuts-short', call.node, message, {
          severity:
            hasSuccessor || lastMessage >= call.node.end || child(boot.config, 'phone_home')
              ? 'warning'
              : 'info',
        });
      }
    }
  }
}

function lastWorkOf({ calls }: Script): number {
  return calls.findLast((call) => !call.inFunction && !isIdle(call))?.node.pos ?? -1;
}

function isIdle({ name, node }: Call): boolean {
  return IDLE.test(name) && node.redirects.length === 0;
}

/** Null for a command that is neither, and for one that is scheduled for later. */
function powerAction(call: Call): 'reboot' | 'halt' | null {
  const { name, args } = call;
  const [first = ''] = operandsOf(call);
  if (args.some((arg) => /^(--help|--when.*|-c|-k|-w)$/.test(arg))) return null;
  if (name === 'cloud-init') return first === 'clean' && args.includes('--reboot') ? 'reboot' : null;
  if (name === 'shutdown')
    return /^(now|\+?0)$/.test(first)
      ? args.some((arg) => /^(-r|--reboot)$/.test(arg))
        ? 'reboot'
        : 'halt'
      : null;
  const verb = /^(systemctl|init|telinit)$/.test(name) ? first : name;
  if (verb === 'reboot' || (verb === '6' && name !== verb)) return 'reboot';
  return verb === 'poweroff' || verb === 'halt' || (verb === '0' && name !== verb) ? 'halt' : null;
}

function checkExit(script: Script, call: Call): void {
  const isExec = call.wrappers[0] === 'exec';
  if ((call.name !== 'exit' && !isExec) || call.isConditional || call.inSubshell) return;
  const message = `All items of \`${script.stage}\` are one script, so \`${isExec ? 'exec' : 'exit'}\` ends it and the items after this never run.`;
  script.report('exit-cuts-short', call.node, message);
}
