#cloud-config
runcmd:
  - echo "The shop is open" | tee /etc/motd
