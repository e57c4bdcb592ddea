version: 1
title: The same file on every member of a group
text: >-
  A group starts all its members from one template, so each gets the very same bytes. Whatever must differ,
  such as a node's name in a cluster, cannot be written into the file. Each member has to work it out as it
  boots. This lesson boots two.
goal: >-
  On both members, `/etc/node.conf` has that member's own host name.
checks:
  - grep -x "name=$(hostname)" /etc/node.conf
hint: >-
  With `## template: jinja` as the first line, cloud-init fills in facts about the instance, such as `{{
  v1.local_hostname }}`.
explanation: >-
  Both members called themselves `node-1`. A Jinja template is still the same file for all of them, but each
  renders it with its own instance data.
members: 2
