#cloud-config
write_files:
  - path: /usr/local/sbin/back-up-etc
    permissions: '0755'
    content: |
      #!/bin/sh
      set -eu
      umask 077
      mkdir -p /var/backups/etc
      tar -C / -czf "/var/backups/etc/$(date +%F).tar.gz" etc
      find /var/backups/etc -name '*.tar.gz' -mtime +14 -delete
  - path: /etc/systemd/system/back-up-etc.service
    content: |
      [Unit]
      Description=Back up /etc

      [Service]
      Type=oneshot
      ExecStart=/usr/local/sbin/back-up-etc
  - path: /etc/systemd/system/back-up-etc.timer
    content: |
      [Unit]
      Description=Back up /etc every night

      [Timer]
      OnCalendar=03:00
      RandomizedDelaySec=30m
      Persistent=true

      [Install]
      WantedBy=timers.target

runcmd:
  - set -e
  - systemctl daemon-reload
  - systemctl enable --now back-up-etc.timer
  # Run it once now, so that a fault shows on launch and not at night.
  - systemctl start back-up-etc.service
