"""A build's stored evidence, typed. docs/evidence.md describes each field."""

import base64
import re
import zlib
from collections.abc import Iterable

import msgspec

# Calls that a correct run never reaches, or that only hand out the work.
_RARE_CALL = re.compile(r"__assert|abort|_gfortran_(runtime|os)_error|__stack_chk|std::__throw|GOMP_|__kmpc_")


class Code(msgspec.Struct, frozen=True):
    """Instruction counts of one compiled copy of a loop, or of a whole function."""

    function: str = ""
    depth: int = 0
    innermost: bool = False
    instructions: int = 0
    vector: int = 0
    vector_integer: int = 0
    scalar: int = 0
    vector_bytes: int = 0
    width: int = 1
    fused: int = 0
    divisions: int = 0
    integer_divisions: int = 0
    x87: int = 0
    gathers: int = 0
    atomics: int = 0
    memory: int = 0
    strided: int = 0
    stack: int = 0
    sets_errno: bool = False
    calls: dict[str, int] = {}

    @property
    def lanes(self) -> int:
        """Elements for each arithmetic instruction, for most of them."""
        if self.vector or self.scalar:
            return self.width if self.vector * self.width > self.scalar else 1
        return self.width

    @property
    def operations(self) -> int:
        """Floating-point operations in one turn."""
        arithmetic = self.vector + self.scalar
        return (self.vector * self.width + self.scalar) * (arithmetic + self.fused) // max(arithmetic, 1)

    @property
    def hot_calls(self) -> list[str]:
        return [short_function(callee) for callee in self.calls if not _RARE_CALL.match(callee)]


class Loop(msgspec.Struct, frozen=True):
    file: str = ""
    line: int = 0
    source: str = ""
    directive: str = ""
    reported_vectorised: bool = False
    width: int = 0
    vector_bytes: int = 0
    unrolled: int = 0
    fully_unrolled: bool = False
    parallel: str = ""
    changes: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    code: tuple[Code, ...] = ()

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else f"a loop in {self.main.function}"

    @property
    def main(self) -> Code:
        """The copy that does the most in one turn. The others are remainders and fall-backs."""

        def rank(code: Code) -> tuple[int, ...]:
            busy = bool(code.operations or code.memory or code.calls)
            return code.innermost and busy, code.lanes, code.operations, not code.innermost, code.memory

        return max(self.code, key=rank, default=Code())

    @property
    def lanes(self) -> int:
        """The instructions decide. The compiler is believed only about a loop with no arithmetic."""
        main = self.main
        if not main.innermost and not self.reported_vectorised:
            return 1
        if main.vector or main.scalar or main.vector_integer or not self.reported_vectorised:
            return main.lanes
        return self.width or max(self.vector_bytes // 8, 2)

    @property
    def weight(self) -> tuple[bool, int, int]:
        """No profile is taken: the deepest loop with the most arithmetic is taken to matter most."""
        main = self.main
        return bool(main.operations or main.vector_integer), main.depth, main.operations

    @property
    def runs_in_parallel(self) -> bool:
        return self.parallel not in ("", "OpenACC seq")

    @property
    def summary(self) -> str:
        """`vectorised ×4, unrolled ×2, OpenMP`."""
        parts = []
        if self.lanes > 1:
            known = self.width or self.main.vector_bytes
            parts.append(f"vectorised ×{self.lanes}" if known else f"vectorised ({self.vector_bytes} bytes)")
        elif self.main.innermost:
            parts.append("scalar, though reported vectorised" if self.reported_vectorised else "scalar")
        elif self.code:
            parts.append("outer loop")
        if (self.fully_unrolled or self.reported_vectorised) and not self.code:
            parts.append("fully unrolled")
        elif self.unrolled > 1:
            parts.append(f"unrolled ×{self.unrolled}")
        parts += [*self.changes, self.parallel]
        if self.main.innermost and self.main.calls:
            parts.append("calls " + ", ".join(map(short_function, self.main.calls)))
        return ", ".join(filter(None, parts)) or "no loop left"


class Function(msgspec.Struct, frozen=True):
    exported: bool = False
    uses: tuple[str, ...] = ()
    totals: Code = Code()
    assembly: str = ""


class SyclCode(msgspec.Struct, frozen=True):
    debug_info: bool = False
    unoptimised: bool = False
    totals: Code = Code()
    loops: tuple[Code, ...] = ()


class CudaKernel(msgspec.Struct, frozen=True):
    symbol: str = ""
    registers: int | None = None
    spill_stores: int = 0
    spill_loads: int = 0
    shared_bytes: int = 0
    constant_bytes: int = 0
    local_bytes: int = 0
    sass: dict[str, int] = {}


class Evidence(msgspec.Struct, frozen=True):
    kind: str = ""  # host, cuda, or empty where there is none.
    notes: tuple[str, ...] = ()
    rebuild: str = "none"
    libraries: tuple[str, ...] = ()
    flush_to_zero: bool = False
    loops: tuple[Loop, ...] = ()
    functions: dict[str, Function] = {}
    sycl: SyclCode | None = None
    cuda: "Evidence | None" = None
    arch: str = ""
    debug_info: bool = False
    device_debug: bool = False
    kernels: dict[str, CudaKernel] = {}
    cubin: str = ""
    ptx: str = ""

    @property
    def source_loops(self) -> dict[tuple[str, int], Loop]:
        """By file and line, without the loops whose source is unknown."""
        return {(loop.file, loop.line): loop for loop in self.loops if loop.file}

    @property
    def parallel_loops(self) -> list[Loop]:
        return [loop for loop in self.loops if loop.runs_in_parallel]

    @property
    def cubin_bytes(self) -> bytes:
        return _unpacked(self.cubin)

    @property
    def ptx_text(self) -> str:
        return _unpacked(self.ptx).decode()

    @property
    def device(self) -> "Evidence":
        """The CUDA part, which a host library may hold."""
        return self.cuda or self


def _unpacked(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text)) if text else b""


def main_loop(loops: Iterable[Loop]) -> Loop | None:
    """The weightiest innermost one."""
    return max((loop for loop in loops if loop.main.innermost), key=lambda loop: loop.weight, default=None)


def short_function(name: str) -> str:
    """Without C++ parameters and template arguments."""
    short, count = name.replace("operator()", "operator\0").replace("(anonymous namespace)::", ""), 1
    while count and name != "(unnamed)":
        short, count = re.subn(r"\([^()]*\)( const)?|<[^<>]*>", "", short)
    short = short.replace("\0", "()")
    return short if len(short) <= 60 else short[:59] + "…"
