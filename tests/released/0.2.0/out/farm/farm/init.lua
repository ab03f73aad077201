-- Exported by blocktools.

do (function()
	core.register_node("farm:fence", {description = "fence", paramtype = "light", sunlight_propagates = true, is_ground_content = false, groups = {dig_immediate = 2, blocktools_joined = 1}, drawtype = "nodebox", tiles = {"farm_fence-top.png"}, node_box = {type = "connected", fixed = {{-0.125, -0.5, -0.125, 0.125, 0.5, 0.125}}, connect_front = {{-0.0625, -0.125, -0.5, 0.0625, 0.0625, -0.125}, {-0.0625, 0.25, -0.5, 0.0625, 0.4375, -0.125}}, connect_right = {{0.125, -0.125, -0.0625, 0.5, 0.0625, 0.0625}, {0.125, 0.25, -0.0625, 0.5, 0.4375, 0.0625}}, connect_back = {{-0.0625, -0.125, 0.125, 0.0625, 0.0625, 0.5}, {-0.0625, 0.25, 0.125, 0.0625, 0.4375, 0.5}}, connect_left = {{-0.5, -0.125, -0.0625, -0.125, 0.0625, 0.0625}, {-0.5, 0.25, -0.0625, -0.125, 0.4375, 0.0625}}}, connects_to = {"farm:fence", "group:blocktools_joined"}})
	core.register_node("farm:grass", {description = "grass", paramtype2 = "facedir", is_ground_content = false, groups = {dig_immediate = 2, blocktools_joined = 1}, tiles = {"farm_grass-top.png", "farm_grass-bottom.png", "farm_grass-right.png", "farm_grass-right.png", "farm_grass-right.png", "farm_grass-right.png"}})
	core.register_node("farm:lamp", {description = "lamp", paramtype2 = "facedir", light_source = 14, is_ground_content = false, groups = {dig_immediate = 2, blocktools_joined = 1}, tiles = {"farm_lamp-top.png"}})
	core.register_node("farm:stone", {description = "stone", paramtype2 = "facedir", is_ground_content = false, groups = {dig_immediate = 2, blocktools_joined = 1}, tiles = {"farm_stone-top.png"}})
	core.register_node("farm:water", {description = "water", paramtype2 = "facedir", paramtype = "light", sunlight_propagates = true, use_texture_alpha = "blend", is_ground_content = false, groups = {dig_immediate = 2}, drawtype = "glasslike", tiles = {{name = "farm_water-top.png", animation = {type = "vertical_frames", aspect_w = 16, aspect_h = 16, length = 0.5}}}, walkable = false})
	core.register_node("farm:clay", {description = "clay", paramtype2 = "facedir", is_ground_content = false, groups = {dig_immediate = 2, blocktools_joined = 1}, tiles = {"farm_clay-top.png"}})
	core.register_alias("farm:fence_corner", "farm:fence")
	core.register_alias("farm:fence_cross", "farm:fence")
	core.register_alias("farm:fence_end", "farm:fence")
	core.register_alias("farm:fence_straight", "farm:fence")
	core.register_alias("farm:fence_tee", "farm:fence")
	core.register_alias("farm:rock", "farm:stone")
end)() end
