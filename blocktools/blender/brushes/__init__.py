"""The tools in the toolbar: one places pieces in a level, and one paints tiles on faces."""
