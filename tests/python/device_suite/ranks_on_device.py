import pytest
import torch
import torch.distributed as dist
import torch.multiprocessing as mp
import torch_npu

WORLD = 2


def whole_numbers(seed, *shape):
    return torch.randint(-2, 3, shape, generator=torch.Generator().manual_seed(seed)).half()


def run_rank(rank, store):
    torch_npu.npu.set_device(rank)
    dist.init_process_group(backend="hccl", rank=rank, world_size=WORLD, init_method=f"file://{store}")
    hcom = dist.group.WORLD._get_backend(torch.device("npu")).get_hccl_comm_name(rank)
    shards = [whole_numbers(other, 32, 256) for other in range(WORLD)]
    weights = [whole_numbers(10 + other, 256, 48) for other in range(WORLD)]
    x, weight = shards[rank].npu(), weights[rank].npu()

    y, gathered = torch_npu.npu_all_gather_base_mm(x, weight, hcom, WORLD, gather_output=True)
    assert y.device == torch.device("npu", rank)
    by_torch = [torch.empty_like(x) for _ in range(WORLD)]
    dist.all_gather(by_torch, x)
    assert gathered.equal(torch.cat(by_torch)) and gathered.cpu().equal(torch.cat(shards))
    assert y.cpu().float().equal(torch.cat(shards).float() @ weights[rank].float())
    again, nothing = torch_npu.npu_all_gather_base_mm(x, weight.t().contiguous().t(), hcom, WORLD, gather_output=False)
    assert again.equal(y) and nothing.numel() == 0

    total = sum(shard.float() @ other.float() for shard, other in zip(shards, weights))
    assert torch_npu.npu_mm_reduce_scatter_base(x, weight, hcom, WORLD).cpu().float().equal(total.chunk(WORLD)[rank])
    ones = torch.ones(32, 48, dtype=torch.half, device="npu")
    assert torch_npu.npu_mm_all_reduce_base(x, weight, hcom, x3=ones * (rank + 1)).cpu().float().equal(total + 3)

    own = torch.full((8,), rank + 4, dtype=torch.int32).npu()
    assert torch.ops.mine.npu_sum_of_ranks(own, hcom).tolist() == [9] * 8
    with pytest.raises(ValueError, match="world_size is 4"):
        torch_npu.npu_all_gather_base_mm(x, weight, hcom, 4)
    dist.barrier()
    dist.destroy_process_group()


def test_two_ranks(tmp_path):
    mp.spawn(run_rank, args=(tmp_path / "store",), nprocs=WORLD, join=True)
