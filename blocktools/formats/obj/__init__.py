"""Reading Wavefront .obj files and their .mtl."""
