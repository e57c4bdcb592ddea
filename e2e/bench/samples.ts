/** Half written files and half commands, so that both the YAML and the shell rules have work. */
export function cloudConfig(size: number): string {
  let files = '';
  let commands = '';
  for (let index = 0; files.length + commands.length < size; index += 1) {
    files += `  - path: /opt/app/job-${index}.sh
    permissions: '0755'
    content: |
      #!/bin/bash
      set -eu
      folder=/srv/app/${index}
      if [ ! -d "$folder" ]; then mkdir -p "$folder"; fi
`;
    commands += `  - /opt/app/job-${index}.sh
  - [chown, -R, www-data, /srv/app/${index}]
  - curl -fsS http://127.0.0.1/${index} | tee -a /var/log/jobs.log || echo "job ${index} is late"
`;
  }
  return `#cloud-config\npackages: [curl]\nwrite_files:\n${files}runcmd:\n${commands}`;
}

export const GUEST_LOG = '/var/log/cloud-init.log';

/** Fills the log with this boot's own debugging records over and over, numbered so that no two are alike. */
export function fillLog(lines: number): string {
  return `grep -F '[DEBUG]' ${GUEST_LOG} | grep -v -e 'Cloud-init v' -e handlers.py |
    awk '{ seen[NR] = $0 } END { for (n = 0; n < ${lines}; n++) print seen[n % NR + 1], n }' >/var/tmp/more
    cat /var/tmp/more >>${GUEST_LOG}; rm /var/tmp/more`;
}
