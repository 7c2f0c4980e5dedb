"""The process group "hccl". PyTorch's own collectives go through Gloo, and a kernel's through ascrig's HCCL."""

from __future__ import annotations

import datetime

import torch.distributed as dist

from ascrig import _groups

_ROOT_KEY = "ascrig root info"

#: By the name of its communicator.
backends: dict[str, ProcessGroupHCCL] = {}


class ProcessGroupHCCL(dist.ProcessGroupGloo):
    def __init__(self, store: dist.Store, rank: int, size: int, timeout: datetime.timedelta) -> None:
        # The ranks share memory, so they are on one host, whatever its name resolves to.
        options = dist.ProcessGroupGloo._Options()
        options._devices = [dist.ProcessGroupGloo.create_device(hostname="127.0.0.1")]
        options._timeout = timeout
        super().__init__(store, rank, size, options)
        self._store = store
        self._name = ""

    def get_hccl_comm_name(self, rank: int = 0, init_comm: bool = True) -> str:
        """The first call waits until every rank of the group has made it."""
        if not self._name:
            if self.rank() == 0:
                self._store.set(_ROOT_KEY, _groups.make_root())
            self._name = _groups.join(self._store.get(_ROOT_KEY).decode(), self.size(), self.rank())
            backends[self._name] = self
        return self._name


# PyTorch holds only the C++ half of a backend.
_alive: list[ProcessGroupHCCL] = []


def _create(store: dist.Store, rank: int, size: int, timeout: datetime.timedelta) -> ProcessGroupHCCL:
    _alive.append(ProcessGroupHCCL(store, rank, size, timeout))
    return _alive[-1]


def _comm_name(group: dist.ProcessGroup, rank: int = 0, init_comm: bool = True) -> str:
    name: str = group._get_backend(group._device_types[0]).get_hccl_comm_name(rank)
    return name


def install() -> None:
    dist.Backend.register_backend("hccl", _create, devices=["cpu", "npu"])
    dist.ProcessGroup.get_hccl_comm_name = _comm_name  # where PyTorch 2.0 had it
    dist.is_hccl_available = lambda: True
