#cloud-config
write_files:
  - path: /etc/systemd/system/shop.service
    content: |
      [Service]
      ExecStart=/bin/sleep infinity

      [Install]
      WantedBy=multi-user.target

runcmd:
  - echo "Installing the shop"
  - sleep 1
  - systemctl enable shop.service
