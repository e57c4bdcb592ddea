#cloud-config
runcmd:
  - echo "héllo @var{stage}"
