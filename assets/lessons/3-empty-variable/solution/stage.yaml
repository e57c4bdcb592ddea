#cloud-config
runcmd:
  - echo "stage=@var{stage}" | tee /etc/shop.env
