## template: jinja
#cloud-config
# The guest fills these in. `cloud-init query --all` lists every value that it has.
write_files:
  - path: /etc/instance.env
    content: |
      INSTANCE_ID={{ v1.instance_id }}
      CLOUD={{ v1.cloud_name }}
      REGION={{ v1.region or 'unknown' }}
      DISTRIBUTION={{ v1.distro }}-{{ v1.distro_version }}

runcmd:
  - cat /etc/instance.env
