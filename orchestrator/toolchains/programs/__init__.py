"""Builds an existing program with its own commands, and checks what they really did."""

from orchestrator.toolchains.programs.toolchain import ProgramToolchain

__all__ = ["ProgramToolchain"]
