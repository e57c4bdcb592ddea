#cloud-config
write_files:
  - path: /etc/motd
    content: |
      Set up on first boot ✓

runcmd:
  - echo "Hello from $(hostname)"
  - grep PRETTY_NAME /etc/os-release
  - cat /etc/motd
