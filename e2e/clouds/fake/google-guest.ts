// Stand-ins for the two units that Google puts in its images.
import type { GuestFile } from './hosts.ts';

const FOLDER = '/usr/lib/google';

const RUNNER = `#!/bin/bash
echo 'Starting startup scripts (version 20250101.00).'
if [ ! -s ${FOLDER}/startup-script ]; then
  echo 'No startup scripts to run.'
  exit 0
fi
echo 'Found startup-script in metadata.'
folder=/tmp/metadata-scripts$RANDOM$RANDOM
install -D -m 755 ${FOLDER}/startup-script "$folder/startup-script"
bash -c "$folder/startup-script" 2>&1 | while IFS= read -r line || [ -n "$line" ]; do
  printf 'startup-script: %s\\n' "$line"
done
echo "startup-script exit status \${PIPESTATUS[0]}"
rm -rf "$folder"
echo 'Finished running startup scripts.'
`;

// Unless it is ordered after the target that wants it, waiting for cloud-final would be a cycle.
const STARTUP_UNIT = `[Unit]
Description=Google Compute Engine Startup Scripts
After=google-guest-agent.service cloud-final.service multi-user.target
[Service]
Type=oneshot
ExecStart=${FOLDER}/run-startup-script
SyslogIdentifier=google_metadata_script_runner
StandardOutput=journal+console
KillMode=process
[Install]
WantedBy=multi-user.target
`;

// The image that the guest is made from has cloud-init, so this also takes it out.
const AGENT = `#!/bin/sh
set -eu
rm -rf /usr/bin/cloud-init /usr/lib/systemd/system-generators/cloud-init-generator
rm -rf /etc/cloud /var/lib/cloud /run/cloud-init
ssh-keygen -A
while IFS=: read -r user key; do
  id "$user" >/dev/null 2>&1 || useradd --create-home --shell /bin/bash --password '*' "$user"
  echo "$user ALL=(ALL:ALL) NOPASSWD:ALL" >>/etc/sudoers.d/google_sudoers
  install -d -m 700 -o "$user" "/home/$user/.ssh"
  echo "$key" >>"/home/$user/.ssh/authorized_keys"
done <${FOLDER}/ssh-keys
`;

const AGENT_UNIT = `[Unit]
Description=Google Compute Engine Guest Agent
Before=ssh.service sshd-keygen.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=${FOLDER}/guest-agent
`;

function file(path: string, content: string, mode = 0o644): GuestFile {
  return { path, content, mode };
}

/** A drop-in has the effect of the link that enabling the unit would make. */
function enabled(name: string, unit: string) {
  return [
    file(`/etc/systemd/system/${name}.service`, unit),
    file(`/etc/systemd/system/multi-user.target.d/${name}.conf`, `[Unit]\nWants=${name}.service\n`),
  ];
}

export function startupFiles(script: string | undefined): GuestFile[] {
  return [
    ...enabled('google-startup-scripts', STARTUP_UNIT),
    file(`${FOLDER}/run-startup-script`, RUNNER, 0o755),
    // Even if empty, or an image that was made from a disk would run that instance's script again.
    file(`${FOLDER}/startup-script`, script ?? '', 0o600),
  ];
}

/** For an image without cloud-init. Each of `sshKeys` is `user:key`. */
export function agentFiles(sshKeys: string[]): GuestFile[] {
  return [
    ...enabled('google-guest-agent', AGENT_UNIT),
    file('/etc/cloud/cloud-init.disabled', ''),
    file(`${FOLDER}/guest-agent`, AGENT, 0o755),
    file(`${FOLDER}/ssh-keys`, sshKeys.map((entry) => `${entry}\n`).join('')),
  ];
}
