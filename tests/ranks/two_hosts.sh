#!/bin/sh
# Runs mpirun on the first of two hosts, 10.77.0.1 and 10.77.0.2. Each has its own name, network and processes, and a
# veth pair joins them. Nothing outside changes, and everything inside ends with mpirun.
set -eu
PATH=$PATH:/usr/sbin
case $1 in
    --first)
        shift
        hostname first
        mount -t tmpfs none /run
        ip netns add second
        ip link add eth0 type veth peer name eth0 netns second
        printf 'link set lo up\naddress add 10.77.0.1/24 dev eth0\nlink set eth0 up\n' | ip -batch -
        printf 'link set lo up\naddress add 10.77.0.2/24 dev eth0\nlink set eth0 up\n' | ip -netns second -batch -
        # Open MPI splits the agent at spaces, which this script's own path may have.
        cp "$0" /run/two_hosts.sh
        mpirun --mca plm_rsh_agent '/run/two_hosts.sh --second' "$@"
        ;;
    --second) # in place of ssh
        shift 2
        exec nsenter --net=/run/netns/second unshare --uts --pid --fork --mount-proc \
            sh -c "hostname second; $*; sleep 600"
        ;;
    *) exec unshare --map-root-user --net --uts --pid --kill-child --mount-proc "$0" --first "$@" ;;
esac
