#cloud-config
write_files:
  - path: /etc/shop/shop.conf
    content: |
      port = 8080

runcmd:
  - cp /etc/shop/shop.conf /srv/shop.conf
