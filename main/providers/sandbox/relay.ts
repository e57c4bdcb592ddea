import type { Route } from '../../ssh/route.ts';
import { globalFlags } from './podman.ts';

// It waits for sshd inside the guest for a while, because each `podman exec` costs a quarter of a second.
const RELAY_SCRIPT = `
for ((try = 0; try < 100; try++)); do
  if { exec 3<>/dev/tcp/127.0.0.1/22; } 2>/dev/null; then
    cat <&0 >&3 &
    cat <&3 &
    wait -n
    kill $(jobs -p) 2>/dev/null
    exit 0
  fi
  sleep 0.05
done
echo 'Connection refused' >&2
exit 1`;

/** The way to sshd in a guest that has no network. */
export function relayRoute(container: string): Route & { kind: 'command' } {
  return {
    kind: 'command',
    program: 'podman',
    args: [...globalFlags(), 'exec', '-i', container, 'bash', '-c', RELAY_SCRIPT],
  };
}
