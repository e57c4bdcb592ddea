version: 1
title: Encoded twice
text: >-
  Many APIs want user-data in base64, and many SDKs encode it for you. Do it yourself as well, and the API
  takes off one layer and hands the guest the other. This file is what such a guest gets. cloud-init looks
  at its first line, knows no such format, and skips it.
goal: >-
  The user-data arrives as it was written, and `/etc/motd` says that the shop is open.
checks:
  - grep -q open /etc/motd
hint: >-
  Copy the text into "Decode user-data", and edit the parts that come out.
explanation: >-
  Encode once, and know who does it. The guest must see `#cloud-config` or `#!` in the first line.
start:
  verbatim: true
