#cloud-config
ssh_pwauth: false

write_files:
  # sshd keeps the first value that it reads, so a low number wins over the image's own files.
  - path: /etc/ssh/sshd_config.d/10-hardening.conf
    permissions: '0644'
    content: |
      PermitRootLogin prohibit-password
      PasswordAuthentication no
      KbdInteractiveAuthentication no
      X11Forwarding no
      AllowAgentForwarding no
      LoginGraceTime 30
      ClientAliveInterval 120

runcmd:
  - set -e
  - mkdir -p /run/sshd
  # A configuration that fails this test is never loaded.
  - sshd -t
  - systemctl try-reload-or-restart ssh
