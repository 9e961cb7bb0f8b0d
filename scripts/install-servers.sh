#!/usr/bin/env bash
# Puts the real servers that `npm run test:servers` runs in .servers. Needs micromamba, and Debian's apt-get.
set -euo pipefail
cd "$(dirname "$0")/.."

for version in 8.8.0 7.2.7; do
  prefix="$PWD/.servers/redis-$version"
  if [ ! -x "$prefix/bin/redis-server" ]; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "redis-server=$version"
  fi
done

# Unpacked, not installed: the package would start a server of its own.
if [ ! -x .servers/nats/usr/sbin/nats-server ]; then
  mkdir -p .servers/nats
  cd .servers/nats
  apt-get download nats-server || { apt-get update && apt-get download nats-server; }
  dpkg-deb --extract nats-server_*.deb .
  rm nats-server_*.deb
fi
