"""From node graphs to glTF's materials.

shaders.py gives a term for each input. One that glTF can say exactly stays as it is, and any other is baked.
"""
