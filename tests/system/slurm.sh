#!/usr/bin/env bash
# Runs conf/examples/slurm.sh on a Slurm of its own, which listens on loopback alone.
# usage: slurm.sh BUILD_FOLDER
set -euo pipefail

# shellcheck source=tests/system/common.sh
source "$(dirname -- "$0")/common.sh"
PATH=$PATH:/usr/sbin
unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$PWD/slurm.conf

# The daemons bind to the address of the host's name.
host=$(hostname -s)
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
if [[ $address != 127.* ]]; then
    [[ -z ${HAS_OWN_HOST_NAME:-} ]] || fail "localhost is $address"
    cd "$started_in"
    HAS_OWN_HOST_NAME=1 unshare --uts sh -c 'hostname localhost && exec "$@"' sh "$0" "$@"
    exit
fi

daemons=()
stop() {
    ((${#daemons[@]})) || return 0
    timeout 5 scancel --me || true
    kill "${daemons[@]}" || true
    wait
}

await() {
    for _ in {1..300}; do
        if "$@"; then return; fi
        sleep 0.2
    done
    tail -n 20 ./*.log >&2
    fail "gave up waiting for: $*"
}

read -r first_port second_port < <(python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in held))')

mkdir state spool
chmod 755 .
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$host($address)
SlurmctldPort=$first_port
SlurmdPort=$second_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$PWD/munge.socket,cred_expire=5
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
MailProg=/bin/true
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
KillWait=2
NodeName=$host NodeAddr=$address CPUs=12
PartitionName=batch Nodes=ALL Default=YES
END
mungekey --create --keyfile munge.key
munged --foreground --key-file "$PWD/munge.key" --socket "$PWD/munge.socket" \
    --pid-file "$PWD/munge.pid" --seed-file "$PWD/munge.seed" 2>munged.log &
daemons+=($!)
await test -S munge.socket
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D 2>slurmd.log &
daemons+=($!)
is_idle() { [[ $(sinfo --noheader --format %t) == idle ]]; }
await is_idle
listeners=$(ss --no-header --listening --tcp --numeric "sport = $first_port or sport = $second_port")
[[ $(grep -c " $address:" <<<"$listeners") == 2 ]] || fail "not on loopback: $listeners"

# At its first try, task 2 stops in mid run and says which job it is.
cat >kernel.c <<'END'
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void selu(const float *x, float *y, size_t n) {
    const char *task = getenv("SLURM_ARRAY_TASK_ID");
    if (n > 20 && task && !strcmp(task, "2") && !getenv("SLURM_RESTART_COUNT")) {
        FILE *note = fopen(getenv("NOTE"), "w");
        fprintf(note, "%s_2\n", getenv("SLURM_ARRAY_JOB_ID"));
        fclose(note);
        pause();
    }
    for (size_t i = 0; i < n; i++)
        y[i] = x[i] > 0 ? 1.0507009873554805 * x[i] : 1.7580993408473768 * expm1(x[i]);
}
END
cat >kernels.ini <<END
[test a kernel]
op = selu
source = kernel.c
call = selu(x, y, (size_t) y.size)
dtype = float32
shape = $(seq -s , 40)
timeout = 200s
END

cp "$root/conf/examples/slurm.sh" .
# As docs/cluster.md has it.
NOTE=$PWD/requeued.note SBATCH_PARTITION=batch CORES=2 sh slurm.sh 4 results kernels.ini >requeued.out &
requeued=$!
NOTE=$PWD/cancelled.note ./slurm.sh 2 cancelled kernels.ini >cancelled.out &
cancelled=$!
await test -s requeued.note
await test -s cancelled.note
scontrol requeue "$(<requeued.note)"
scancel "$(<cancelled.note)"

expect_status 2 wait "$cancelled"
expect cancelled.out 'shard-2.jsonl is cut short'
[[ ! -e cancelled/report.xml ]] || fail "a run with a lost shard has a report"

expect_status 0 wait "$requeued"
expect results/shard-2.log 'DUE TO JOB REQUEUE'
expect results/report.xml 'tests="1" failures="0"'
opvet run kernels.ini --json whole.jsonl >whole.out
cmp whole.out requeued.out
cases() { grep -h '"type":"case"' "$@" | sort; }
cmp <(cases whole.jsonl) <(cases results/shard-*.jsonl)
echo "slurm: a requeued task changes nothing, and a cancelled one is missed"
