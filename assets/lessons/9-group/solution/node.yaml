## template: jinja
#cloud-config
write_files:
  - path: /etc/node.conf
    content: |
      name={{ v1.local_hostname }}

runcmd:
  - cat /etc/node.conf
