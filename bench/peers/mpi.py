"""How the comparisons install, build for and start Open MPI and MPICH.

Needs Linux, gcc, unshare and ip. The libraries are taken from $TRANSOM_PEERS (default ~/.cache/transom-peers), where
micromamba installs them from conda-forge if they are missing.
"""
import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parent.parent
TRANSOM = PROJECT / "transom"
INSTALLS = Path(os.environ.get("TRANSOM_PEERS", Path.home() / ".cache/transom-peers"))
PACKAGES = {"openmpi": ["openmpi", "ucx"], "mpich": ["mpich"]}

# For each of Transom's transports, the MPI set-ups that match it. Their sockets are TCP.
UCX_TCP = "UCX_TLS=tcp,self UCX_NET_DEVICES=lo"
PEERS = {
    "auto": {"Open MPI sm": ("openmpi", "OMPI_MCA_osc=sm"), "MPICH": ("mpich", "")},
    "udp": {
        "Open MPI ucx": ("openmpi", f"{UCX_TCP} OMPI_MCA_pml=ucx OMPI_MCA_osc=ucx "
                         "OMPI_MCA_opal_common_ucx_tls=any OMPI_MCA_opal_common_ucx_devices=any"),
        "MPICH ucx": ("mpich", f"{UCX_TCP} MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_CH4_NETMOD=ucx"),
        "MPICH ofi": ("mpich", "FI_PROVIDER=tcp FI_TCP_IFACE=lo MPIR_CVAR_NOLOCAL=1 MPIR_CVAR_CH4_NETMOD=ofi"),
    },
}

# MPI launchers listen on every interface, so they get a network of their own with loopback alone.
ISOLATED = ["unshare", "--map-root-user", "--net", "env", "OMPI_ALLOW_RUN_AS_ROOT=1",
            "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "sh", "-c", 'ip link set lo up mtu "$0" && exec env "$@"']
LOOPBACK_MTU = 65536


def output(*command):
    words = [str(word) for word in command]
    try:
        done = subprocess.run(["timeout", "600", *words], capture_output=True, text=True, check=True)
    except subprocess.CalledProcessError as failure:
        sys.exit(f"{' '.join(words)} ended with status {failure.returncode}:\n{failure.stderr}")
    return done.stdout


def figures(*command):
    """Runs a benchmark, and returns its rows: for each name, a value and a unit."""
    rows = (line.split() for line in output(*command).splitlines())
    return {row[0]: (float(row[1]), row[2]) for row in rows if len(row) == 3 and row[2] in ("ns", "Mops/s", "MB/s")}


def command(library, settings, source, ranks, bound=True, mtu=LOOPBACK_MTU):
    """Builds the C program of that name, and returns what starts it. Bound ranks get a core each."""
    prefix = INSTALLS / library
    if not (prefix / "bin/mpiexec").exists():
        output("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", *PACKAGES[library])
    program = PROJECT / "target/peers" / f"{source}-{library}"
    program.parent.mkdir(parents=True, exist_ok=True)
    output("gcc", "-O3", "-march=native", HERE / f"{source}.c", "-o", program, f"-I{prefix}/include",
           f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib,--allow-shlib-undefined", "-lmpi")
    placement = ["--bind-to", "core"] if bound else ["--oversubscribe"] if library == "openmpi" else []
    return [*ISOLATED, mtu, *settings.split(), prefix / "bin/mpiexec", "-n", ranks, *placement, program]
