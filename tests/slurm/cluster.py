"""A Slurm cluster of one node: Debian's real daemons, on loopback, with their own ports and
folders, and with no munge, cgroups or accounting."""

import contextlib
import getpass
import os
import random
import socket
import subprocess

import psutil
from support import eventually

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/none
CredType=cred/none
SlurmUser={user}
SlurmdUser={user}
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
StateSaveLocation={root}/controller
SlurmdSpoolDir={root}/node
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/slurmd.pid
SlurmctldLogFile={root}/slurmctld.log
SlurmdLogFile={root}/slurmd.log
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=16 RealMemory=4000
PartitionName=main Nodes=node Default=YES PriorityTier=1
PartitionName=urgent Nodes=node PriorityTier=2
"""


def reserve_port():
    """A UDP socket, which keeps other tests off the TCP port with its number. That is below the
    range from which the system gives out ports, so it also stays free while a daemon is down."""
    for port in random.sample(range(20000, 32000), 100):
        holder = socket.socket(type=socket.SOCK_DGRAM)
        with contextlib.suppress(OSError), socket.socket() as probe:
            holder.bind(("127.0.0.1", port))
            probe.bind(("127.0.0.1", port))
            return holder
        holder.close()
    raise AssertionError("no port is free")


class Cluster:
    def __init__(self, root, *settings):
        self.root = root
        self.config = root / "slurm.conf"
        self._daemons = {}
        for name in ("controller", "node"):
            (root / name).mkdir()
        self._ports = [reserve_port(), reserve_port()]
        controller_port, node_port = (holder.getsockname()[1] for holder in self._ports)
        self.config.write_text(CONFIG.format(
            host=socket.gethostname().split(".")[0], user=getpass.getuser(), root=root,
            controller_port=controller_port, node_port=node_port) + "\n".join(settings) + "\n")
        self.env = {"PATH": os.environ["PATH"] + ":/usr/sbin", "SLURM_CONF": str(self.config)}

    def __enter__(self):
        try:
            self.start("slurmctld")
            self.start("slurmd", "-N", "node")
            eventually(lambda: self("sinfo", "-h", "-p", "main", "-o", "%t", check=False) == "idle")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for name in list(self._daemons):
            self.kill(name)
        # A job's slurmstepd leaves its parent. Only those of this cluster have its log open.
        for process in psutil.process_iter(["name"]):
            with contextlib.suppress(psutil.Error):
                if process.info["name"] == "slurmstepd" and self._owns(process):
                    for member in [*process.children(recursive=True), process]:
                        with contextlib.suppress(psutil.Error):
                            member.kill()
        for holder in self._ports:
            holder.close()

    def _owns(self, process):
        return any(file.path == str(self.root / "slurmd.log") for file in process.open_files())

    def __call__(self, *argv, check=True):
        """Runs one of Slurm's commands, and returns what it printed."""
        done = subprocess.run(argv, env=self.env, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done
        return done.stdout.strip()

    def start(self, daemon, *flags):
        self._daemons[daemon] = subprocess.Popen(
            [daemon, "-D", *flags], env=self.env, cwd=self.root, stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def kill(self, daemon):
        process = self._daemons.pop(daemon)
        # slurmd's children are the jobs' and go on. slurmctld's is its own helper.
        helpers = psutil.Process(process.pid).children() if daemon == "slurmctld" else []
        process.kill()
        process.wait()
        for helper in helpers:
            with contextlib.suppress(psutil.Error):
                helper.kill()

    def shut_down_controller(self):
        """It saves its jobs first."""
        process = self._daemons.pop("slurmctld")
        process.terminate()
        process.wait()

    def state_of(self, job_id):
        return self("squeue", "-h", "-t", "all", "-j", str(job_id), "-o", "%T", check=False)
