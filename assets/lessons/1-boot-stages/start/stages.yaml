#cloud-config
write_files:
  - path: /etc/shop/shop.conf
    content: |
      port = 8080

bootcmd:
  - cp /etc/shop/shop.conf /srv/shop.conf
