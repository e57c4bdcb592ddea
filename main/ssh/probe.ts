// The questions that are put to a guest. They need only sh and the tools of coreutils or BusyBox.
import { readCloudInitStatus } from '../../app/run/cloud-init-status.ts';
import type { CloudInitStatus } from '../../app/run/events.ts';
import { MAX_BYTES } from '../../app/userdata/limits.ts';
import type { GuestShell } from './guest-shell.ts';

export const LOG_PATHS = {
  output: '/var/log/cloud-init-output.log',
  'cloud-init': '/var/log/cloud-init.log',
} as const;

// Only the copies under /run are read. They vanish at each boot, so none can be left over from an image.
const STATUS = '/run/cloud-init/status.json';
const RESULT = '/run/cloud-init/result.json';
const INSTANCE_ID = '/run/cloud-init/.instance-id';
const USER_DATA = '/var/lib/cloud/instance/user-data.txt';
const MAX_STATUS_BYTES = 1024 * 1024;
const NEAR_REBOOT_SECONDS = 300;
const GOING_DOWN = /^b true$|\b(?:reboot|poweroff|halt|kexec|exit|shutdown)\.target\b|is going down/m;
// power_state gives cloud-init 30 s to exit before it acts.
const EXIT_POLLS = 700;

export async function identify(shell: GuestShell): Promise<{ isPrivileged: boolean; bootId: string }> {
  // A container shares its host's boot id, so PID 1's start time is what tells its boots apart.
  const reply = await shell.text(
    `echo "$(id -u) $(cat /proc/sys/kernel/random/boot_id)/$(cut -d' ' -f22 /proc/1/stat)"`,
  );
  const [uid, bootId = ''] = reply.trim().split(' ');
  return { isPrivileged: uid === '0', bootId };
}

/** Returns when a log or cloud-init's status has changed since the last call, or after about a second. */
export async function waitForChange(shell: GuestShell): Promise<void> {
  const files = [STATUS, RESULT, ...Object.values(LOG_PATHS).map((path) => `${path}*`)].join(' ');
  await shell.run(`
    tries=0
    while [ $tries -lt 25 ]; do
      # The pause keeps a busy log from making this a busy loop. The end does not have to sit it out.
      for half in 1 2; do
        if [ -z "$has_ended" ] && [ -e ${RESULT} ]; then has_ended=yes; break 2; fi
        sleep 0.02 || { sleep 1; tries=25; break; }
      done
      stamp=$(stat -L -c '%i %s %y' ${files})
      [ "$stamp" = "$last_stamp" ] || break
      tries=$((tries + 1))
    done
    last_stamp=$stamp`);
}

export async function readStatus(shell: GuestShell): Promise<CloudInitStatus> {
  const read = (path: string): Promise<string> =>
    shell.text(`[ -e ${path} ] && head -c ${MAX_STATUS_BYTES} ${path}`);
  // The result is written last and read first, so a result always comes with the final status.
  const [result, status, instanceId] = await Promise.all([read(RESULT), read(STATUS), read(INSTANCE_ID)]);
  return readCloudInitStatus({ result, status, instanceId });
}

/** Null if this login may not read it. */
export async function readUserData(shell: GuestShell): Promise<Buffer | null> {
  const reply = await shell.run(`
    if [ -r ${USER_DATA} ]; then printf +; head -c ${2 * MAX_BYTES} ${USER_DATA}
    elif [ ! -e ${USER_DATA} ] && [ "$(id -u)" = 0 ]; then printf +; fi`);
  return reply.length > 0 ? reply.subarray(1) : null;
}

/** `power_state` acts from a child that outlives cloud-init. Once that is gone, systemd knows what it asked for. */
export async function waitForCloudInitToExit(shell: GuestShell): Promise<void> {
  await shell.run(`
    tries=0
    while [ $tries -lt ${EXIT_POLLS} ] && grep -qs '^[0-9]* (cloud-init) [^Z]' /proc/[0-9]*/stat; do
      sleep 0.05 || { sleep 1; tries=$((tries + 19)); }
      tries=$((tries + 1))
    done`);
}

/** Whether the guest is going down, or has scheduled a reboot for the next few minutes. */
export async function isAboutToReboot(shell: GuestShell): Promise<boolean> {
  // In the order in which a shutdown passes through them. While an inhibitor lock delays it, as that of
  // unattended-upgrades does, only logind knows. Late in it, systemd answers nobody but root.
  const reply = await shell.text(`
    cat /run/systemd/shutdown/scheduled; echo "NOW=$(date +%s)"
    busctl --timeout=2 get-property org.freedesktop.login1 /org/freedesktop/login1 \\
      org.freedesktop.login1.Manager PreparingForShutdown
    systemctl list-jobs --no-legend; cat /run/nologin`);
  if (GOING_DOWN.test(reply)) return true;
  const secondsLeft = Number(/^USEC=(\d+)/m.exec(reply)?.[1]) / 1e6 - Number(/^NOW=(\d+)/m.exec(reply)?.[1]);
  return /^MODE=reboot/m.test(reply) && secondsLeft <= NEAR_REBOOT_SECONDS;
}

/** Why cloud-init is making no progress, if that is because it never will. */
export async function readPresence(shell: GuestShell): Promise<CloudInitStatus['presence']> {
  const answer = await shell.text(`
    if [ -e ${STATUS} ]; then
      # A stage that is killed writes no result. Once its unit and the last one are at rest, none will come.
      # Where one process runs all the stages, their units wait for it for ever.
      if [ "$(systemctl is-active cloud-init-main.service)" = failed ]; then [ -e ${RESULT} ] || echo killed
      else
        case "$(systemctl is-active cloud-final.service)" in active | failed)
          systemctl list-jobs --no-legend | grep -q cloud- || [ -e ${RESULT} ] || echo killed
        esac
      fi
    elif ! command -v cloud-init >/dev/null && [ ! -d /etc/cloud ]; then echo absent
    elif [ -e /etc/cloud/cloud-init.disabled ] || [ -e /run/cloud-init/disabled ]; then echo disabled
    else
      case "$(systemctl is-system-running)" in running | degraded)
        systemctl list-jobs --no-legend | grep -q cloud- || [ -e ${STATUS} ] ||
          { command -v cloud-init >/dev/null && echo disabled || echo absent; }
      esac
    fi`);
  return (
    (['killed', 'absent', 'disabled'] as const).find((presence) => presence === answer.trim()) ?? 'present'
  );
}
