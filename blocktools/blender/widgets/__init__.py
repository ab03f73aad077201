"""What panels, dialogs and overlays are drawn with."""
