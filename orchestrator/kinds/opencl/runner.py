"""The runner of OpenCL kernels."""

from orchestrator.kinds.shared.device_runner import DeviceRunner


class OpenclRunner(DeviceRunner):
    code = "orchestrator.kinds.opencl.launching:OpenclKernels"
