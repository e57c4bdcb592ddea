#cloud-config
write_files:
  - path: /etc/shop/shop.conf
    content: |
      port = 8080

runcmd:
  - mkdir -p /srv/shop
  - cp /etc/shop/shop.cfg /srv/shop/
  - echo "The shop is set up"
