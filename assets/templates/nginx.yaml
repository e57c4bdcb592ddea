#cloud-config
package_update: true
packages:
  - nginx

write_files:
  - path: /var/www/site/index.html
    content: |
      <h1>It works</h1>
  - path: /etc/nginx/sites-available/default
    # Deferred, so that it replaces the package's own file once that is installed.
    defer: true
    content: |
      server {
          listen 80 default_server;
          root /var/www/site;

          location = /healthz {
              return 200 "ok\n";
          }
      }

runcmd:
  - set -e
  - nginx -t
  - systemctl enable nginx
  - systemctl restart nginx
