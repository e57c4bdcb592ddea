#!/bin/sh
echo @var{licence} >/etc/licence
