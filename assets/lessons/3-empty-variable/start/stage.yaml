#cloud-config
runcmd:
  - echo "stage=${stage}" | tee /etc/shop.env
