#cloud-config
package_update: true
packages:
  - docker.io

write_files:
  # Docker keeps container logs for ever unless it is told otherwise.
  - path: /etc/docker/daemon.json
    content: |
      {
        "log-driver": "local",
        "log-opts": { "max-size": "20m", "max-file": "5" },
        "live-restore": true
      }

runcmd:
  - set -e
  - systemctl enable --now docker
  - docker run --detach --name web --restart unless-stopped --publish 80:80 nginx:stable-alpine
