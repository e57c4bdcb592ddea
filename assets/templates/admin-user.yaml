## template: jinja
#cloud-config
users:
  # Without this line, the image's own user is not created.
  - default
  - name: deploy
    shell: /bin/bash
    sudo: ALL=(ALL) NOPASSWD:ALL
    lock_passwd: true
{% if v1.public_ssh_keys %}
    # The keys that the instance was launched with.
    ssh_authorized_keys:
{% for key in v1.public_ssh_keys %}
      - {{ key | tojson }}
{% endfor %}
{% endif %}

write_files:
  - path: /home/deploy/.bash_aliases
    owner: deploy:deploy
    # Files are written before users exist, unless they are deferred.
    defer: true
    content: |
      alias bootlog='sudo less /var/log/cloud-init-output.log'
