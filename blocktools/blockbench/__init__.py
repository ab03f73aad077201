"""Reading the .bbmodel files of Blockbench and the block models of Minecraft, which are made of the same cubes."""
