"""The Metropolis rule over all swaps in turn, which the annealers use."""

from lkgym.kernels.compiler import kernel
from lkgym.kernels.ledger import charge
from lkgym.kernels.structs import Struct
from lkgym.problems.qap.solvers.walk import MISSES, Walk, scan


class Sweep(Struct):
    r: int
    s: int  # the last swap that was tried is of r and s
    change: int  # its delta
    tried: int  # by the last call of `propose`


@kernel
def propose(sweep: Sweep, walk: Walk, temperature: float) -> bool:
    """Try the next swaps of one facility, until one is accepted. The temperature is in units of delta."""
    partners, r, first = walk.tables.partners, sweep.r, sweep.s + 1
    while first >= partners[r]:
        r, first = r + 1 if r + 1 < len(partners) else 0, 0
    last = min(partners[r], first + 256)
    accepted = scan(walk, r, first, last, temperature)
    sweep.r, sweep.s = r, min(accepted, last - 1)
    sweep.change, sweep.tried = walk.scanned[sweep.s], sweep.s + 1 - first
    charge(walk.ledger, MISSES, int(first < accepted < last))  # branches that the CPU cannot predict
    return accepted < last
