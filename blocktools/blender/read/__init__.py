"""From a scene to a Kit, leaving the scene as it was."""
