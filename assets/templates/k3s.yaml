#cloud-config
package_update: true
packages:
  - curl

write_files:
  - path: /etc/rancher/k3s/config.yaml
    permissions: '0600'
    content: |
      secrets-encryption: true
      disable:
        - traefik

runcmd:
  - set -e
  # Downloaded first, because in `curl | sh` a failed download goes unnoticed.
  - curl --fail --silent --show-error --location --retry 5 --output /root/install-k3s.sh https://get.k3s.io
  - INSTALL_K3S_CHANNEL=stable sh /root/install-k3s.sh
  - timeout 180 sh -c 'until k3s kubectl get nodes | grep -qw Ready; do sleep 3; done'
