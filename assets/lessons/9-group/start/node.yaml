#cloud-config
write_files:
  - path: /etc/node.conf
    content: |
      name=node-1

runcmd:
  - cat /etc/node.conf
