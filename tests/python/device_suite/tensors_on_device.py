import pytest
import torch
import torch_npu


def test_a_bound_operator_stays_on_the_device():
    x = torch.randn(4, 16)
    y = torch.ops.mine.npu_affine(x.npu(), None, 4.0)
    torch.npu.synchronize()
    assert y.is_npu and y.device == torch.device("npu:0")
    torch.testing.assert_close(y.cpu(), 4 * x)
    torch.npu.empty_cache()


@pytest.mark.parametrize(
    "move",
    [
        lambda x: x.npu(),
        lambda x: x.to("npu"),
        lambda x: x.to(device=torch.device("npu:0"), dtype=torch.float32),
        lambda x: x.to(torch.empty(1, device="npu")),
        lambda x: torch.as_tensor(x, device="npu"),
        lambda x: torch.empty_like(x, device=0).copy_(x),
    ],
)
def test_a_move_is_a_copy_each_way(move):
    host = torch.ones(4)
    device = move(host)
    before = device.cpu()
    device[1:].add_(1)
    assert device.npu() is device and device.to("npu") is device and device[1:].is_npu
    assert (host.tolist(), before.tolist(), device.to("cpu").tolist()) == ([1] * 4, [1] * 4, [1, 2, 2, 2])
    assert host.copy_(device).is_cpu and before.device.type == "cpu" and not before.is_npu


def test_devices_have_indices():
    with torch.npu.device(3):
        x = torch.zeros(2, device="npu")
    assert (torch.npu.current_device(), x.half().sum().get_device(), x.new_ones(1).device.index) == (0, 3, 3)
    with torch.device("npu:1"):
        assert torch.arange(3).device == torch.device("npu:1")
    assert torch.npu.is_available() and torch_npu.npu.get_device_name(0) == "Ascend910B1"
    with pytest.raises(ValueError, match="no device 8"):
        torch.npu.set_device("npu:8")


def test_modules_autograd_seeds_and_streams():
    layer = torch.nn.Linear(2, 1).npu()
    assert layer.weight.is_npu and torch.nn.LayerNorm(2).to("npu:2").weight.device.index == 2
    with torch.npu.stream(side := torch.npu.Stream()):
        assert torch.npu.current_stream() is side
        layer(torch.tensor([3.0, 5.0]).npu()).sum().backward()
    torch.npu.current_stream().wait_stream(side)
    assert layer.weight.grad.cpu().tolist() == [[3, 5]]
    assert len({(torch.npu.manual_seed(1), torch.rand(1, device="npu").item()) for _ in range(2)}) == 1


def test_what_is_not_modelled_says_so():
    with pytest.raises(AttributeError, match="npu_swiglu is not modelled"):
        torch_npu.npu_swiglu(torch.ones(2).npu())
    with pytest.raises(AttributeError, match="max_memory_allocated is not modelled"):
        torch.npu.max_memory_allocated()
    with pytest.raises(NotImplementedError, match="not modelled"):
        torch.npu.Event(enable_timing=True).elapsed_time(torch.npu.Event())
