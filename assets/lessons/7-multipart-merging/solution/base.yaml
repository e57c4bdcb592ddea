#cloud-config
runcmd:
  - echo "Base is set up" | tee /srv/base
