#cloud-config
runcmd:
  - echo "Web is set up" | tee /srv/web
