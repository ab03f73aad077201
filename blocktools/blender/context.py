"""Blender's context."""

from typing import Any, TypeAlias

import bpy

# Its members depend on the editor and the moment, so the stubs make every one of them optional.
Context: TypeAlias = Any


def current() -> Context:
    return bpy.context
