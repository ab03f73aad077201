"""glTF 2.0: the writer, and the one reader that serves model files, the checker and the viewer."""
