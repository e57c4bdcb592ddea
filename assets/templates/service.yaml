#cloud-config
write_files:
  - path: /srv/app/index.html
    content: |
      <h1>It works</h1>
  - path: /etc/systemd/system/app.service
    content: |
      [Unit]
      Description=Application server
      After=network.target

      [Service]
      User=app
      WorkingDirectory=/srv/app
      ExecStart=/usr/bin/python3 -m http.server --bind 127.0.0.1 8080
      Restart=on-failure
      NoNewPrivileges=yes

      [Install]
      WantedBy=multi-user.target

users:
  - default
  - name: app
    system: true
    shell: /usr/sbin/nologin

runcmd:
  # The items form one script, which otherwise goes on after a failure.
  - set -e
  - systemctl daemon-reload
  - systemctl enable --now app.service
